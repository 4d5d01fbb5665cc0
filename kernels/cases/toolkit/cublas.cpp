// cuBLAS called directly, with its default workspace, to show what reel's use of it costs or gains.

#include <reel/kernels/error.h>

#include <array>

#include "cases/peers/peers.h"
#include "cases/toolkit/card_peer.h"
#include "shared/cast.h"

namespace reel::kernels::cases {
namespace {

class CublasGemm final : public CardPeer {
 public:
  CublasGemm(const Device& base, const gpu::Card& card) : CardPeer(base, card) {
    card.make_current();
    cublasHandle_t handle = nullptr;
    check(cublas_.create(&handle));
    handle_.reset(handle, cublas_.destroy);
    if (card.precision() != Precision::fp32)
      check(cublas_.set_math_mode(handle, CUBLAS_TF32_TENSOR_OP_MATH));
  }

  // Column-major, so it is asked for c' = b' a'.
  void gemm(const GemmArgs& args) override {
    const auto [m, n, k] = std::array{args.m, args.n, args.k};
    const auto [a, b] = std::array{args.a, args.b};
    const auto size = [&](Index count) { return stream().card().narrow(count); };
    const float one = 1;
    const float zero = 0;
    check(cublas_.set_stream(handle_.get(), stream().handle()));
    check(cublas_.sgemm(handle_.get(), b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                        a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, size(n), size(m), size(k), &one,
                        as<float>(b.data), size(b.leading), as<float>(a.data), size(a.leading),
                        &zero, as<float>(args.c), size(n)));
  }

 private:
  void check(cublasStatus_t status) const {
    if (status != CUBLAS_STATUS_SUCCESS) throw DeviceError("cuBLAS: {}", cublas_.describe(status));
  }

  gpu::CublasLibrary cublas_;
  gpu::Owned<cublasHandle_t> handle_;
};

}  // namespace

void add_cublas(std::vector<Variant>& all, const CudaOptions& options) {
  all.push_back({"cublas", plain_products(), CardPeer::device<CublasGemm>(options)});
}

}  // namespace reel::kernels::cases
