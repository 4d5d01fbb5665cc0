#pragma once

#include <reel/kernels/arguments.h>

#include <bit>
#include <cstdint>

namespace reel::kernels::gpu {

/// c = a b + bias, or c += a b, for a [m, k] and b [k, n].
struct Product {
  Index m, n, k;
  Matrix a;  ///< without data, all ones
  Matrix b;
  float* c;
  Index c_row;
  bool accumulate = false;
  const float* bias = nullptr;
  /// With these, c also gets next_a next_b, which are laid out as a and b are.
  const Real* next_a = nullptr;
  const Real* next_b = nullptr;
  /// On the device: how much of k counts. Past it a may hold anything, and b holds zeros. Only for
  /// a transposed a.
  const int* live_depth = nullptr;
};

/// That are asked for together: a recurrent layer's dx, and each direction's dU, dW and db.
inline constexpr int kMostProducts = 7;

/// The top half of a float.
struct Bfloat {
  std::uint16_t bits;
};

/// To the nearest, with ties to even.
constexpr Bfloat to_bfloat(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint32_t rounded = value != value ? 0x7FC0'0000 : bits + 0x7FFF + ((bits >> 16) & 1);
  return {static_cast<std::uint16_t>(rounded >> 16)};
}

}  // namespace reel::kernels::gpu
