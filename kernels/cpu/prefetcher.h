#pragma once

#include <reel/kernels/types.h>

namespace reel::kernels {

/// An array of up to this many floats that was used lately is likely to be in L2 still.
inline constexpr Index kNearFloats = 1 << 18;

inline constexpr Index kLineFloats = 16;

inline void prefetch_row(const float* row, Index count) {
  for (Index at = 0; at < count; at += kLineFloats) __builtin_prefetch(row + at);
}

/// Memory that will be read soon: `rows` runs of `length` floats, `stride` apart.
struct Upcoming {
  const float* data = nullptr;
  Index rows = 0, length = 0, stride = 0;
};

/// Brings that memory into L2 a little at a time, so that it arrives while tiles are computed.
class Prefetcher {
 public:
  Prefetcher() = default;
  /// It is done after about `steps` calls.
  Prefetcher(const Upcoming& memory, Index steps)
      : left_(memory),
        lines_a_step_(divide_up(memory.rows * divide_up(memory.length, kLineFloats), steps + 1)) {}

  void step() {
    for (Index line = 0; line < lines_a_step_ && left_.rows > 0; ++line) {
      __builtin_prefetch(left_.data + at_, 0, 2);
      at_ += kLineFloats;
      if (at_ < left_.length) continue;
      at_ = 0;
      if (--left_.rows > 0) left_.data += left_.stride;
    }
  }

 private:
  Upcoming left_;
  Index lines_a_step_ = 0;
  Index at_ = 0;
};

}  // namespace reel::kernels
