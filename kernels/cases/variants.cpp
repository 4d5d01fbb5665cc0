// To try a kernel of your own, override it in a ForwardingBackend and add a line to variants().

#include <reel/kernels/cases.h>
#include <reel/kernels/cases/forwarding_backend.h>

#include "cpu/blas.h"
#include "shared/cast.h"

namespace reel::kernels::cases {
namespace {

class OpenBlasGemm final : public ForwardingBackend {
 public:
  using ForwardingBackend::ForwardingBackend;

  void gemm(const GemmArgs& args) override {
    const auto view = [](const Matrix& matrix) {
      const View stored{as<float>(matrix.data), matrix.leading};
      return matrix.transposed ? stored.transposed() : stored;
    };
    const View bias{as<float>(args.bias), 0};
    const Product p{args.m, args.n, args.k, view(args.a), view(args.b), as<float>(args.c),
                    args.n, bias};
    if (p.m > 0 && p.n > 0) blas_multiply(args.accumulate ? p.accumulating() : p);
  }
};

}  // namespace

std::vector<Variant> variants() {
  const Device one_thread = Device::cpu({.threads = 1});
  return {
      {"openblas-1-thread", "gemm", device_with<OpenBlasGemm>(one_thread)},
  };
}

}  // namespace reel::kernels::cases
