#include "emulator/device_memory.h"

#include <reel/kernels/error.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace reel::emulator {
namespace {

constexpr std::size_t kRange = std::size_t{1} << 32;
constexpr Index kHugePage = Index{2} << 20;
constexpr Index kAlignment = 256;
constexpr Index kGap = 1024;  // poisoned, around each allocation

Index footprint(std::size_t bytes) {
  return round_up(static_cast<Index>(bytes), kAlignment) + kGap;
}

/// Heaps, stacks and programs lie high, where a size or a pair of ints is most unlikely to point.
bool is_host_address(char* address, std::uintptr_t word) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  unsigned char resident = 0;
  return word >= std::uintptr_t{1} << 46 && word < std::uintptr_t{1} << 48 &&
         mincore(address - word % page, 1, &resident) == 0;
}

}  // namespace

void fill_with_garbage(void* memory, std::size_t bytes) {
  std::fill_n(static_cast<std::uint32_t*>(memory), bytes / 4, 0x7fdbad01);
}

DeviceMemory::DeviceMemory()
    : base_(static_cast<char*>(
          mmap(nullptr, kRange, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (base_ == MAP_FAILED) throw Error("cannot reserve addresses for the emulated card");
  madvise(base_, kRange, MADV_HUGEPAGE);  // each launch changes every page's protection twice
  ASAN_POISON_MEMORY_REGION(base_, kGap);
}

void* DeviceMemory::allocate(std::size_t bytes, int card) {
  Index offset = kGap;
  for (const auto& [start, taken] : allocations_) {
    if (offset + footprint(bytes) <= start - base_) break;
    offset = start - base_ + footprint(taken.bytes);
  }
  char* memory = base_ + offset;
  allocations_[memory] = {bytes, card};
  in_use_ += static_cast<Index>(bytes);
  ASAN_POISON_MEMORY_REGION(memory, footprint(bytes));
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  const Access access(*this);
  fill_with_garbage(memory, bytes);
  return memory;
}

void DeviceMemory::free(void* memory) {
  const auto found = allocations_.find(static_cast<char*>(memory));
  if (found == allocations_.end()) throw Error("freed memory that is not allocated");
  ASAN_POISON_MEMORY_REGION(memory, footprint(found->second.bytes));
  in_use_ -= static_cast<Index>(found->second.bytes);
  allocations_.erase(found);
}

void DeviceMemory::expect_allocated(const void* memory, std::size_t bytes, int card) const {
  const auto* first = static_cast<const char*>(memory);
  auto found = allocations_.upper_bound(first);
  const bool follows_one = found != allocations_.begin();
  if (follows_one) --found;
  if (!follows_one || first + bytes > found->first + found->second.bytes) {
    throw Error("{} bytes at {} are not allocated device memory", bytes, memory);
  }
  if (found->second.card != card) throw Error("{} is on another card", memory);
}

void DeviceMemory::expect_no_stray_pointer(std::uintptr_t word, int card) const {
  auto* address = reinterpret_cast<char*>(word);  // NOLINT(performance-no-int-to-ptr)
  if (word - reinterpret_cast<std::uintptr_t>(base_) < kRange) {
    expect_allocated(address, 0, card);
  } else if (is_host_address(address, word)) {
    throw Error("a kernel was given a pointer to host memory");
  }
}

void DeviceMemory::forget_arena_poison() const {
  for (const auto& [start, taken] : allocations_) ASAN_UNPOISON_MEMORY_REGION(start, taken.bytes);
}

void DeviceMemory::protect(bool closed) const {
  if (allocations_.empty()) return;
  const auto& [last, taken] = *allocations_.rbegin();
  mprotect(base_, round_up(last - base_ + footprint(taken.bytes), kHugePage),
           closed ? PROT_NONE : PROT_READ | PROT_WRITE);
}

}  // namespace reel::emulator
