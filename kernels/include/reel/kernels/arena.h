#pragma once

#include <reel/kernels/types.h>

#include <functional>
#include <memory>
#include <vector>

namespace reel::kernels {

/// Host memory, aligned to 64 bytes.
std::shared_ptr<void> allocate_host(Index bytes);

/// Has the system map host memory that is about to be written in one go, and not a page at a time.
void prepare_to_fill(void* memory, Index bytes);

/// Hands out memory by moving a pointer, and takes it all back by moving the pointer back.
/// Blocks are kept and never move: the same requests from the same mark get the same addresses.
class Arena {
 public:
  using Source = std::function<std::shared_ptr<void>(Index bytes)>;

  struct Mark {
    std::size_t block = 0;
    Index used = 0;
  };

  explicit Arena(Source source = allocate_host) : source_(std::move(source)) {}

  /// Aligned to 64 bytes, and not cleared.
  void* take_bytes(Index bytes);

  template <class T>
  T* take(Index count) {
    return static_cast<T*>(take_bytes(count * Index{sizeof(T)}));
  }

  Mark mark() const { return top_; }
  void rewind(Mark mark);

  /// Gives back, when it ends, all that was taken since it began.
  class Frame {
   public:
    explicit Frame(Arena& arena) : arena_(arena), mark_(arena.mark()) {}
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() { arena_.rewind(mark_); }

   private:
    Arena& arena_;
    Mark mark_;
  };

 private:
  struct Block {
    std::shared_ptr<void> memory;
    Index size;
  };

  Source source_;
  std::vector<Block> blocks_;
  Mark top_;
};

}  // namespace reel::kernels
