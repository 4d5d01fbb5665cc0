#pragma once

#include "cpu/product.h"

namespace reel::kernels {

/// Computes `product` on the calling thread, with reel's private copy of OpenBLAS. Each of its
/// matrices must be contiguous along one axis. Any number of threads may call at once.
[[gnu::visibility("default")]] void blas_multiply(const Product& product);

}  // namespace reel::kernels
