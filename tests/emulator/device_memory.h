#pragma once

#include <reel/kernels/types.h>

#include <cstdint>
#include <map>

namespace reel::emulator {

/// As a float a NaN, and as an int far outside any table.
void fill_with_garbage(void* memory, std::size_t bytes);

/// One range of addresses, whose pages cannot be touched except while the card works.
class DeviceMemory {
 public:
  DeviceMemory();

  void* allocate(std::size_t bytes, int card);
  void free(void* memory);
  Index bytes_in_use() const { return in_use_; }

  /// Throws unless all these bytes lie in one allocation on this card.
  void expect_allocated(const void* memory, std::size_t bytes, int card) const;
  /// Throws if this word of a kernel's arguments is an address that the card cannot follow.
  void expect_no_stray_pointer(std::uintptr_t word, int card) const;

  /// An arena poisons for ASan what the host has given back, which work that ran late still needs.
  void forget_arena_poison() const;

  /// Opens the pages for as long as it lasts.
  class Access {
   public:
    explicit Access(const DeviceMemory& memory) : memory_(memory) { memory_.protect(false); }
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access() { memory_.protect(true); }

   private:
    const DeviceMemory& memory_;
  };

 private:
  struct Allocation {
    std::size_t bytes;
    int card;
  };

  void protect(bool closed) const;

  char* base_;
  std::map<const char*, Allocation> allocations_;
  Index in_use_ = 0;
};

}  // namespace reel::emulator
