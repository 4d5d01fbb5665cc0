#pragma once

#include "cuda/product.h"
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
  // Its name is overloaded, so its type must be spelt out.
  using BatchedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                     int, const void*, const void*, cudaDataType, int, long long,
                                     const void*, cudaDataType, int, long long, const void*, void*,
                                     cudaDataType, int, long long, int, cublasComputeType_t,
                                     cublasGemmAlgo_t);
  BatchedGemm* batched_gemm = load<BatchedGemm>("cublasGemmStridedBatchedEx");
};

/// cuBLAS for one backend.
class Cublas {
 public:
  Cublas(const CublasLibrary& library, const Stream& stream);

  /// One term, without the bias, and with no size of zero. With `bfloat`, a and b hold Bfloats.
  /// With `parts`, the depth is cut evenly and c is [parts, m, n].
  void multiply(const Product& product, bool bfloat = false, Index parts = 1) const;

 private:
  void check(cublasStatus_t status, const char* action) const;

  CublasLibrary library_;
  const Stream& stream_;
  Index workspace_bytes_;
  std::shared_ptr<void> workspace_;
  Owned<cublasHandle_t> handle_;
};

}  // namespace reel::kernels::gpu
