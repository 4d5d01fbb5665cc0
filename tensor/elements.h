#pragma once

#include <reel/tensor/math.h>

namespace reel {

/// Describes `out` and its operands, broadcast to its shape, for the copy and map kernels.
kernels::Elements elements_of(const Tensor& out, TensorOrNumber a, TensorOrNumber b = 0.0);

/// `source`, or a copy of it if writing to `out` could change elements before they are read.
Tensor safe_to_read(const Tensor& source, const Tensor& out);

}  // namespace reel
