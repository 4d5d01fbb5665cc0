#pragma once

// Loops that do one thing as fast as a core can. Each returns a number that depends on all its
// work, so that none of it can be optimised away.

#include <reel/kernels/types.h>

#include <string>

namespace reel::kernels::cases {

/// A probe's count is a multiple of this many floats.
inline constexpr Index kProbeBlock = 256;

struct Probes {
  /// About `flops` operations, all of them multiply-adds in registers.
  float (*multiply_add)(Index flops, float factor);
  /// Reads x, `passes` times.
  float (*read)(const float* x, Index count, Index passes);
  /// x = max(x, y), `passes` times. y may be x.
  float (*rewrite)(float* x, const float* y, Index count, Index passes);
};

/// For one of Device::simd_targets(), or the best.
Probes probes_for(const std::string& simd);

}  // namespace reel::kernels::cases
