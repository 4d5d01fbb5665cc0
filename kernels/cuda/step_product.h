#pragma once

// The matrix product inside one step of a recurrent layer. cuBLAS cannot do it, as only the device
// knows which rows the step has, and it would leave the cell to a launch of its own.

#include "cuda/threads.h"

namespace reel::kernels::gpu {

/// A block's tile of the product has a row for each warp and a column for each lane.
inline constexpr int kTileRows = kBlock / kWarp;

/// A step has few blocks. Told so, ptxas does not spill registers to fit more on a multiprocessor.
inline constexpr int kBlocksAtOnce = 1;

/// The right-hand side is [depth, parts * width]. Each part has its own copy of the tile.
struct StepWeights {
  const float* data;
  Index depth, width;
};

template <int kParts>
struct StepMemory {
  static constexpr int kSpan = 256;  // of the depth, at a time

  alignas(16) float rows[kTileRows][kSpan];
  float sums[kTileRows][kTileRows][kParts][kWarp];  // by warp, row, part and lane

  /// Each warp brings its share of every row, and gets the whole of its own row.
  __device__ std::array<float, kParts> add_up(const float (&own)[kTileRows][kParts]) {
    for (int r = 0; r < kTileRows; ++r) {
      for (int part = 0; part < kParts; ++part) sums[warp()][r][part][lane()] = own[r][part];
    }
    __syncthreads();
    std::array<float, kParts> result{};
    for (const auto& of_warp : sums) {
      for (int part = 0; part < kParts; ++part) result[part] += of_warp[warp()][part][lane()];
    }
    return result;
  }
};

/// Each warp brings a row [depth], or null for zeros, and each lane a column of the weights, which
/// may lie past their width. Each thread gets its row times its column of each part.
///
/// The warps split the depth, not the rows: each weight is then read once and used for all rows.
template <int kParts>
__device__ std::array<float, kParts> step_product(const float* row, const StepWeights& weights,
                                                  Index column) {
  using Memory = StepMemory<kParts>;
  constexpr int kRun = 16 / kParts;  // neighbours in depth: 16 weights are on their way at once
  auto& memory = shared<Memory>();
  float sums[kTileRows][kParts] = {};
  const auto add_products = [&](Index first, int k, int span) {
    for (int part = 0; part < kParts; ++part) {
      const Index at = ((first + k) * kParts + part) * weights.width + column;
      const float weight = k < span ? weights.data[at] : 0;
      for (int r = 0; r < kTileRows; ++r) sums[r][part] += memory.rows[r][k] * weight;
    }
  };

  for (Index first = 0; first < weights.depth; first += Memory::kSpan) {
    const int span = static_cast<int>(std::min<Index>(+Memory::kSpan, weights.depth - first));
    const int given = row != nullptr ? span : 0;
    for (int k = lane(); k < round_up(span, kRun); k += kWarp) {
      memory.rows[warp()][k] = k < given ? row[first + k] : 0;
    }
    __syncthreads();
    const int end = column < weights.width ? span : 0;
    for (int run = warp(); run * kRun < end; run += kTileRows) {
      for (int i = 0; i < kRun; ++i) add_products(first, run * kRun + i, span);
    }
    __syncthreads();
  }

  return memory.add_up(sums);
}

}  // namespace reel::kernels::gpu
