#pragma once

// A thread's part in reel's own matrix products.

#include <toolkit.h>

#include <array>

namespace reel::kernels::gpu {

/// Four floats, aligned to 16 bytes, in one access.
__device__ inline float4& four_at(float* address) { return *reinterpret_cast<float4*>(address); }
__device__ inline float4 four_at(const float* address) {
  return *reinterpret_cast<const float4*>(address);
}

/// Four rows of four columns of a product, in one thread's registers.
using Square = std::array<float4, 4>;

__device__ inline void add_outer_product(Square& sums, float4 rows, float4 columns) {
  const auto add = [&](float4& sum, float row) {
    sum = {sum.x + row * columns.x, sum.y + row * columns.y, sum.z + row * columns.z,
           sum.w + row * columns.w};
  };
  add(sums[0], rows.x);
  add(sums[1], rows.y);
  add(sums[2], rows.z);
  add(sums[3], rows.w);
}

}  // namespace reel::kernels::gpu
