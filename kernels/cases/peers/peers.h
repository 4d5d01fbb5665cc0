#pragma once

// Other libraries' kernels, as variants.

#include <reel/kernels/cases.h>
#include <reel/kernels/cases/forwarding_backend.h>

#include <string>
#include <vector>

namespace reel::kernels::cases {

/// On the calling thread.
class OpenBlasGemm final : public ForwardingBackend {
 public:
  using ForwardingBackend::ForwardingBackend;

  void gemm(const GemmArgs& args) override;
};

/// The rows that are c = a b and nothing more.
inline std::vector<std::string> plain_products() {
  return {"gemm/nn/", "gemm/nt/", "gemm/tn/", "gemm/tt/"};
}

// Each adds nothing if the build lacked the library's header, or this machine lacks the library.

/// On as many threads as `base` has.
void add_onednn(std::vector<Variant>& all, const std::string& name, const Device& base);
void add_cublas(std::vector<Variant>& all, const CudaOptions& options);
void add_cudnn(std::vector<Variant>& all, const CudaOptions& options);

}  // namespace reel::kernels::cases
