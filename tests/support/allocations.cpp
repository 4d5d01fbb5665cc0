// Replaces every form of new and delete. AddressSanitizer supplies any that is left out, and would
// then see its own new paired with our delete.

#include "allocations.h"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

constexpr align_val_t kUsual{alignof(std::max_align_t)};

std::atomic<std::int64_t> allocations = 0;

void* try_take(size_t size, align_val_t alignment = kUsual) noexcept {
  ++allocations;
  void* memory = nullptr;
  return posix_memalign(&memory, static_cast<size_t>(alignment), size) == 0 ? memory : nullptr;
}

void* take(size_t size, align_val_t alignment = kUsual) {
  void* memory = try_take(size, alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

std::int64_t reel::allocations_so_far() { return allocations; }

void* operator new(size_t n) { return take(n); }
void* operator new[](size_t n) { return take(n); }
void* operator new(size_t n, align_val_t a) { return take(n, a); }
void* operator new[](size_t n, align_val_t a) { return take(n, a); }
void* operator new(size_t n, const nothrow_t&) noexcept { return try_take(n); }
void* operator new[](size_t n, const nothrow_t&) noexcept { return try_take(n); }
void* operator new(size_t n, align_val_t a, const nothrow_t&) noexcept { return try_take(n, a); }
void* operator new[](size_t n, align_val_t a, const nothrow_t&) noexcept { return try_take(n, a); }

void operator delete(void* p) noexcept { std::free(p); }
void operator delete[](void* p) noexcept { std::free(p); }
void operator delete(void* p, size_t) noexcept { std::free(p); }
void operator delete[](void* p, size_t) noexcept { std::free(p); }
void operator delete(void* p, align_val_t) noexcept { std::free(p); }
void operator delete[](void* p, align_val_t) noexcept { std::free(p); }
void operator delete(void* p, size_t, align_val_t) noexcept { std::free(p); }
void operator delete[](void* p, size_t, align_val_t) noexcept { std::free(p); }
void operator delete(void* p, const nothrow_t&) noexcept { std::free(p); }
void operator delete[](void* p, const nothrow_t&) noexcept { std::free(p); }
void operator delete(void* p, align_val_t, const nothrow_t&) noexcept { std::free(p); }
void operator delete[](void* p, align_val_t, const nothrow_t&) noexcept { std::free(p); }
