#pragma once

// Vectors along the last axis, scaled to a length of 1, so that their products are cosines. Zeros
// stay zeros.

#include <reel/autograd/ops.h>

namespace reel {

inline Tensor of_unit_length(const Tensor& x) {
  return x / sqrt(sum(x * x, -1) + 1e-24).unsqueeze(-1);
}
inline Var of_unit_length(Var x) { return x / unsqueeze(sqrt(sum(x * x, -1) + 1e-24), -1); }

}  // namespace reel
