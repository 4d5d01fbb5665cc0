#include "cuda/cublas.h"

#include <reel/kernels/error.h>

#include <mutex>

#include "cuda/graphs.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {

// With a workspace of ours, cuBLAS allocates nothing while a step is recorded, and gives the same
// bytes whatever other streams do. The sizes are those that its manual recommends.
Cublas::Cublas(const CublasLibrary& library, const Stream& stream)
    : library_(library),
      stream_(stream),
      workspace_bytes_(Index{stream.card().generation() >= 9 ? 32 : 4} << 20),
      workspace_(stream.card().allocate(workspace_bytes_)) {
  cublasHandle_t handle = nullptr;
  check(library_.create(&handle), "start cuBLAS");
  handle_.reset(handle, [destroy = library_.destroy](cublasHandle_t ended) {
    const std::scoped_lock alone(recording_lock());  // cublasDestroy waits for the whole card
    destroy(ended);
  });
  const cublasMath_t mode = stream.card().precision() != Precision::fp32
                                ? CUBLAS_TF32_TENSOR_OP_MATH
                                : CUBLAS_DEFAULT_MATH;
  check(library_.set_math_mode(handle, mode), "start cuBLAS");
}

// cuBLAS is column-major, so it sees each of our matrices as its transpose. And the transpose of
// c = a b is c' = b' a': we swap the operands, and nothing has to move.
void Cublas::multiply(const Product& p, bool bfloat, Index parts) const {
  const Card& card = stream_.card();
  const auto op = [](const Matrix& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
  const float alpha = 1;
  const float beta = p.accumulate ? 1 : 0;  // at 0, c is not read
  const int m = card.narrow(p.m);
  const int n = card.narrow(p.n);
  const int k = card.narrow(p.k / parts);
  const int lda = card.narrow(p.a.leading);
  const int ldb = card.narrow(p.b.leading);
  const int ldc = card.narrow(p.c_row);
  // The stream changes while a step is recorded, and setting it drops the workspace.
  check(library_.set_stream(handle_.get(), stream_.handle()), "multiply matrices");
  check(library_.set_workspace(handle_.get(), workspace_.get(), workspace_bytes_),
        "multiply matrices");
  if (!bfloat && parts == 1) {
    return check(
        library_.sgemm(handle_.get(), op(p.b), op(p.a), n, m, k, &alpha, as<float>(p.b.data), ldb,
                       as<float>(p.a.data), lda, &beta, p.c, ldc),
        "multiply matrices");
  }
  const cudaDataType type = bfloat ? CUDA_R_16BF : CUDA_R_32F;
  const bool exact = bfloat || card.precision() == Precision::fp32;
  check(library_.batched_gemm(handle_.get(), op(p.b), op(p.a), n, m, k, &alpha, p.b.data, type, ldb,
                              Index{k} * (p.b.transposed ? 1 : ldb), p.a.data, type, lda,
                              Index{k} * (p.a.transposed ? lda : 1), &beta, p.c, CUDA_R_32F, ldc,
                              p.m * p.c_row, card.narrow(parts),
                              exact ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32F_FAST_TF32,
                              CUBLAS_GEMM_DEFAULT),
        "multiply matrices");
}

void Cublas::check(cublasStatus_t status, const char* action) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const Card& card = stream_.card();
  throw DeviceError("{} cannot {}: {}", card.name(), action, library_.describe(status));
}

}  // namespace reel::kernels::gpu
