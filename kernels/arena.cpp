#include <reel/kernels/arena.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

namespace reel::kernels {
namespace {

constexpr Index kAlignment = 64;
constexpr Index kHugePage = Index{2} << 20;
constexpr Index kFirstBlock = Index{1} << 20;

}  // namespace

// With 4 KB pages a large array costs a fault for each when it is first written, and the
// processor cannot remember where they all are. The advice may be ignored.
std::shared_ptr<void> allocate_host(Index bytes) {
  const bool huge = bytes >= kHugePage;
  const auto alignment = static_cast<std::align_val_t>(huge ? kHugePage : kAlignment);
  void* memory = operator new(bytes, alignment);
  if (huge) madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return {memory, [alignment](void* own) { operator delete(own, alignment); }};
}

// Only advice: before Linux 5.14 it is refused, and the pages then come as they are touched.
void prepare_to_fill([[maybe_unused]] void* memory, [[maybe_unused]] Index bytes) {
#ifdef MADV_POPULATE_WRITE
  constexpr Index kLeastBytes = 1 << 15;
  if (bytes < kLeastBytes) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto size = static_cast<std::size_t>(bytes);
  if (std::align(page, page, memory, size) != nullptr)
    madvise(memory, size / page * page, MADV_POPULATE_WRITE);
#endif
}

// Memory that is not handed out is poisoned, so that AddressSanitizer sees inside the blocks.
void* Arena::take_bytes(Index bytes) {
  const Index size = round_up(bytes, kAlignment);
  while (top_.block < blocks_.size() && top_.used + size > blocks_[top_.block].size) {
    top_ = {.block = top_.block + 1};
  }
  if (top_.block == blocks_.size()) {
    const Index block_size =
        std::max(size, blocks_.empty() ? kFirstBlock : 2 * blocks_.back().size);
    blocks_.push_back({source_(block_size), block_size});
    ASAN_POISON_MEMORY_REGION(blocks_.back().memory.get(), block_size);
  }
  void* memory = static_cast<char*>(blocks_[top_.block].memory.get()) + top_.used;
  top_.used += size;
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
  return memory;
}

void Arena::rewind(Mark mark) {
  for (std::size_t i = mark.block; i <= top_.block && i < blocks_.size(); ++i) {
    const Index from = i == mark.block ? mark.used : 0;
    const Index to = i == top_.block ? top_.used : blocks_[i].size;
    ASAN_POISON_MEMORY_REGION(static_cast<char*>(blocks_[i].memory.get()) + from, to - from);
  }
  top_ = mark;
}

}  // namespace reel::kernels
