#pragma once

#include "cuda/stream.h"

namespace reel::kernels::gpu {

/// The functions of cuBLAS that we call. Making one loads the library, or throws.
class CublasLibrary {
  template <class Function>
  static Function* load(const char* name) {
    return reinterpret_cast<Function*>(cublas_function(name));
  }

 public:
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name to declare
#define REEL_CUBLAS(member, function) \
  decltype(&(function)) member = load<decltype(function)>(#function)
  // NOLINTEND(bugprone-macro-parentheses)
  REEL_CUBLAS(create, cublasCreate_v2);
  REEL_CUBLAS(destroy, cublasDestroy_v2);
  REEL_CUBLAS(set_stream, cublasSetStream_v2);
  REEL_CUBLAS(set_workspace, cublasSetWorkspace_v2);
  REEL_CUBLAS(set_math_mode, cublasSetMathMode);
  REEL_CUBLAS(sgemm, cublasSgemm_v2);
  REEL_CUBLAS(describe, cublasGetStatusString);
#undef REEL_CUBLAS
};

/// cuBLAS for one backend.
class Cublas {
 public:
  Cublas(const CublasLibrary& library, const Stream& stream);

  /// Without the bias, and with no size of zero.
  void multiply(const GemmArgs& args) const;

 private:
  void check(cublasStatus_t status, const char* action) const;

  CublasLibrary library_;
  const Stream& stream_;
  Index workspace_bytes_;
  std::shared_ptr<void> workspace_;
  Owned<cublasHandle_t> handle_;
};

}  // namespace reel::kernels::gpu
