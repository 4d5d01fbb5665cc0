#include "cases/peers/peers.h"
#include "cpu/blas.h"
#include "shared/cast.h"

namespace reel::kernels::cases {

void OpenBlasGemm::gemm(const GemmArgs& args) {
  const auto view = [](const Matrix& matrix) {
    const View stored{as<float>(matrix.data), matrix.leading};
    return matrix.transposed ? stored.transposed() : stored;
  };
  const View bias{as<float>(args.bias), 0};
  const Product p{args.m, args.n, args.k, view(args.a), view(args.b), as<float>(args.c),
                  args.n, bias};
  if (p.m > 0 && p.n > 0) blas_multiply(args.accumulate ? p.accumulating() : p);
}

}  // namespace reel::kernels::cases
