#include "cases/peers/peers.h"
#include "cpu/blas.h"

namespace reel::kernels::cases {

void OpenBlasGemm::gemm(const GemmArgs& args) {
  if (args.m > 0 && args.n > 0) blas_multiply(product_of(args));
}

}  // namespace reel::kernels::cases
