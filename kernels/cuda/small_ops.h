#pragma once

// Half of a training step's calls are on a handful of numbers: losses, counts and their gradients.
// Each takes far less time than its launch, so one block does a list of them, one after another.

#include <reel/kernels/arguments.h>

#include <optional>

namespace reel::kernels::gpu {

class Stream;

/// A copy, a map or a reduction of [rows, columns].
struct SmallOp {
  enum class Kind : std::uint8_t { copy, map, increment, sum, max };

  struct Array {
    const void* data;  ///< or else every element is `constant`
    int row, column;
    float constant;
    bool is_int;
  };

  Kind kind;
  std::uint8_t map;  ///< a MapOp
  int rows, columns;
  /// A reduction takes each of a's rows to an element of `out`, and its winner to one of b.
  Array out, a, b;
};

struct SmallOps {
  static constexpr int kMost = 24;

  int count = 0;
  std::array<SmallOp, kMost> ops{};
};

// Nothing, if the call is not small.

std::optional<SmallOp> small_op(const CopyArgs& args);
std::optional<SmallOp> small_op(const MapArgs& args);
std::optional<SmallOp> small_op(const ReduceArgs& args);

void launch_small_ops(const Stream& stream, const SmallOps& list);

}  // namespace reel::kernels::gpu
