#pragma once

// Where a thread is, and how threads combine their values. Each combination has a fixed order.

#include <toolkit.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "cuda/stream.h"
#include "shared/faults.h"

namespace reel::kernels::gpu {

inline constexpr int kLargestBlock = 512;
inline constexpr unsigned kWholeWarp = 0xffffffff;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

__device__ inline int lane() { return static_cast<int>(threadIdx.x) % kWarp; }
__device__ inline int warp() { return static_cast<int>(threadIdx.x) / kWarp; }
/// Within the whole grid.
__device__ inline Index thread_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

/// A block of whole warps, as near to `threads` as there can be.
constexpr int block_of(Index threads) {
  return static_cast<int>(std::clamp<Index>(round_up(threads, kWarp), +kWarp, +kLargestBlock));
}

/// Keeps the first fault for the host, and says whether there was one.
__device__ inline bool report(const Fault& fault, Fault* first) {
  if (fault && atomicCAS(&first->kind, Fault::none, fault.kind) == Fault::none) {
    first->value = fault.value;
    first->row = fault.row;
    first->limit = fault.limit;
  }
  return static_cast<bool>(fault);
}

/// The greatest value so far and where it is.
struct Best {
  float value;
  int index;

  static constexpr Best none() { return {-kInfinity, std::numeric_limits<int>::max()}; }
};

// The ways to combine two values.

struct Sum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Max {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }

  /// A NaN wins, and of two equals the first.
  __device__ Best operator()(Best a, Best b) const {
    const bool a_nan = std::isnan(a.value);
    const bool b_nan = std::isnan(b.value);
    if (a.value == b.value || (a_nan && b_nan)) return a.index < b.index ? a : b;
    return a_nan || a.value > b.value ? a : b;
  }
};

template <class T>
__device__ T value_of_lane_xor(T value, int distance) {
  return __shfl_xor_sync(kWholeWarp, value, distance);
}

__device__ inline Best value_of_lane_xor(Best best, int distance) {
  return {value_of_lane_xor(best.value, distance), value_of_lane_xor(best.index, distance)};
}

/// Combines the lanes whose numbers differ only in the bits from `low` up to, not including,
/// `high`. Each of them gets the result. The whole warp must call this.
template <class T, class Op>
__device__ T combine_lanes(T value, Op op, int low, int high) {
  for (int bit = low; bit < high; bit *= 2) value = op(value, value_of_lane_xor(value, bit));
  return value;
}

/// Combines the block's threads, or with `columns`, a power of two up to 32, those whose numbers
/// are equal modulo that. Each of them gets the result. The whole block must call this.
template <class T, class Op>
__device__ T combine_block(T value, Op op, int columns = 1) {
  value = combine_lanes(value, op, columns, kWarp);
  if (blockDim.x == kWarp) return value;
  auto& of_thread = shared<std::array<T, kLargestBlock>>();
  of_thread[threadIdx.x] = value;
  __syncthreads();
  value = of_thread[lane()];
  for (unsigned i = lane() + kWarp; i < blockDim.x; i += kWarp) value = op(value, of_thread[i]);
  __syncthreads();  // or a later call could overwrite what a slow warp has yet to read
  return value;
}

}  // namespace reel::kernels::gpu
