#pragma once

// The formulas that all backends share, on one float. The hardware's approximate exp and tanh would
// save little in kernels that wait for memory, and would part the losses from the CPU's.

#include <reel/kernels/arguments.h>
#include <toolkit.h>

#include <array>
#include <cmath>
#include <numbers>

#include "shared/cast.h"

namespace reel::kernels::gpu {

__host__ __device__ inline float exp(float x) { return expf(x); }
__host__ __device__ inline float log(float x) { return logf(x); }
__host__ __device__ inline float sqrt(float x) { return sqrtf(x); }
__host__ __device__ inline float tanh(float x) { return tanhf(x); }
__host__ __device__ inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }
__host__ __device__ inline float normal_below(float x) {
  return erfcf(-x / std::numbers::sqrt2_v<float>) / 2;
}

template <class T>
constexpr T constant(T value) {
  return value;
}

constexpr float where(bool condition, float yes, float no) { return condition ? yes : no; }

#include "shared/cells.h"
#include "shared/map_ops.h"
#include "shared/update_rules.h"

}  // namespace reel::kernels::gpu
