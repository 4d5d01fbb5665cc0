#pragma once

#include <reel/kernels/types.h>

namespace reel::kernels {

/// Where each step of each sequence lies among the rows of a ragged batch. Rows are time-major,
/// and within a step the longest sequence comes first. Lengths (1, 3, 2) give:
///
///     row        0  1  2 | 3  4 | 5
///     sequence   1  2  0 | 1  2 | 1
///     position   0  0  0 | 1  1 | 2
///
/// The counts are capacities, known on the host. A kernel that takes a Packing ignores spare rows
/// in what it reads, and zeroes them in what it writes. The arrays are in device memory, except in
/// a Packer's own copy.
struct Packing {
  Index rows = 0;
  Index steps = 0;
  Index batch = 0;
  const int* offsets = nullptr;   ///< [steps + 1] the first row of each step
  const int* lengths = nullptr;   ///< [batch] by sequence; may be zero
  const int* rank = nullptr;      ///< [batch] sequence -> its place within a step
  const int* order = nullptr;     ///< [batch] place within a step -> sequence
  const int* sequence = nullptr;  ///< [rows] kNone for a spare row
  const int* position = nullptr;  ///< [rows]

  constexpr Index used_rows() const { return offsets[steps]; }

  /// How many sequences are longer than `step`.
  constexpr Index active(Index step) const { return offsets[step + 1] - offsets[step]; }

  constexpr Index row(Index seq, Index at) const { return offsets[at] + rank[seq]; }

  /// The row that a pass reads at its `step`. Direction 1 starts at the sequence's own last row.
  constexpr Index row(Index seq, Index step, int direction) const {
    return row(seq, direction == 0 ? step : lengths[seq] - 1 - step);
  }
};

}  // namespace reel::kernels
