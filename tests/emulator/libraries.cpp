// cuBLAS and the sort, with the rules that their manuals give.

#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>

#include "emulator/state.h"

// The reference BLAS, which is Fortran: column-major, as cuBLAS is, and with the lengths of its two
// strings at the end.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void sgemm_(const char* a_op, const char* b_op, const int* m, const int* n, const int* k,
                       const float* alpha, const float* a, const int* lda, const float* b,
                       const int* ldb, const float* beta, float* c, const int* ldc, std::size_t,
                       std::size_t);
/// It calls this for a bad argument, which cublasSgemm_v2 has refused before.
extern "C" void xerbla_() { std::abort(); }
// NOLINTEND(readability-identifier-naming)

namespace reel::emulator {

struct BlasHandle {
  int card;
  Queue* stream = nullptr;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  bool tf32 = false;
};

namespace {

cublasStatus_t blas_call(FunctionRef<> body) {
  return call(body) == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MISUSE;
}

enum class Rounding { none, tf32, stored_as_bf16 };

/// A column-major matrix as it is stored.
struct Stored {
  const void* data;
  int rows, columns, leading;

  Stored(const void* at, cublasOperation_t op, int op_rows, int op_columns, int ld)
      : data(at), rows(op_rows), columns(op_columns), leading(ld) {
    if (op == CUBLAS_OP_T) std::swap(rows, columns);
    if (rows < 1 || columns < 1 || leading < rows) {
      throw Error("sgemm: a matrix of {} by {} with a leading dimension of {}", rows, columns, ld);
    }
  }

  /// The BLAS is not built with ASan, so it works on copies, which are checked. `first` is in
  /// elements.
  std::vector<float> read(int card, Index first, Rounding rounding = Rounding::none) const {
    std::vector<float> values(static_cast<std::size_t>(columns - 1) * leading + rows);
    const std::size_t size = rounding == Rounding::stored_as_bf16 ? 2 : 4;
    const char* from = static_cast<const char*>(data) + first * size;
    state().memory.expect_allocated(from, values.size() * size, card);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::uint32_t bits = 0;
      std::memcpy(reinterpret_cast<char*>(&bits) + 4 - size, from + i * size, size);
      values[i] = std::bit_cast<float>(rounding == Rounding::tf32 ? bits >> 13 << 13 : bits);
    }
    return values;
  }
};

}  // namespace

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return cudaGetErrorString(cudaErrorMisuse);
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return blas_call([&] {
    expect_no_recording("cublasCreate");
    *handle = new BlasHandle{.card = this_thread().card};
  });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return blas_call([&] {
    const int card = handle->card;
    delete handle;
    for (Queue* queue : state().queues) {  // it waits for the whole card
      if (queue->card == card && !queue->recording.empty()) queue->recording_spoilt = true;
    }
    if (card != this_thread().card) state().crash = "cublasDestroy: its card is not current";
  });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return blas_call([&] {
    handle->stream = stream;
    handle->workspace = nullptr;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  return blas_call([&] {
    if (reinterpret_cast<std::uintptr_t>(workspace) % 256 != 0) throw Error("unaligned workspace");
    handle->workspace = workspace;
    handle->workspace_bytes = bytes;
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return blas_call([&] { handle->tf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH; });
}

namespace {

Rounding rounding_of(cudaDataType a, cudaDataType b, cudaDataType c, cublasComputeType_t compute,
                     bool tf32_mode) {
  const bool is_fast = compute == CUBLAS_COMPUTE_32F_FAST_TF32;
  if (a != b || c != CUDA_R_32F || (a == CUDA_R_16BF && is_fast))
    throw Error("gemm: these types do not go together");
  if (a == CUDA_R_16BF) return Rounding::stored_as_bf16;
  return is_fast || tf32_mode ? Rounding::tf32 : Rounding::none;
}

cublasStatus_t batched_gemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int lda, long long a_stride, const void* b,
                            cudaDataType b_type, int ldb, long long b_stride, const void* beta,
                            void* c, cudaDataType c_type, int ldc, long long c_stride, int count,
                            cublasComputeType_t compute, cublasGemmAlgo_t /*only*/) {
  return blas_call([&] {
    if (handle->stream == nullptr) throw Error("sgemm on the default stream");
    if (handle->workspace == nullptr) expect_no_recording("sgemm, with no workspace,");
    const Rounding rounding = rounding_of(a_type, b_type, c_type, compute, handle->tf32);
    if (count > 1 && c_stride < Index{n - 1} * ldc + m) throw Error("gemm: the results overlap");
    if (this_thread().recording == nullptr) ++state().calls.launches;
    const Stored left(a, a_op, m, k, lda);
    const Stored right(b, b_op, k, n, ldb);
    const Stored result(c, CUBLAS_OP_N, m, n, ldc);
    handle->stream->add([=, scale = *static_cast<const float*>(alpha),
                         keep = *static_cast<const float*>(beta), own = *handle] {
      if (own.workspace != nullptr) {
        state().memory.expect_allocated(own.workspace, own.workspace_bytes, own.card);
      }
      const auto letter = [](cublasOperation_t op) { return op == CUBLAS_OP_T ? "T" : "N"; };
      for (int i = 0; i < count; ++i) {
        std::vector<float> sums = result.read(own.card, i * c_stride);
        sgemm_(letter(a_op), letter(b_op), &m, &n, &k, &scale,
               left.read(own.card, i * a_stride, rounding).data(), &lda,
               right.read(own.card, i * b_stride, rounding).data(), &ldb, &keep, sums.data(), &ldc,
               1, 1);
        std::ranges::copy(sums, static_cast<float*>(c) + i * c_stride);
      }
    });
  });
}

}  // namespace

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                              int m, int n, int k, const float* alpha, const float* a, int lda,
                              const float* b, int ldb, const float* beta, float* c, int ldc) {
  return batched_gemm(handle, a_op, b_op, m, n, k, alpha, a, CUDA_R_32F, lda, 0, b, CUDA_R_32F, ldb,
                      0, beta, c, CUDA_R_32F, ldc, 0, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

void* cublas_function(const char* name) {
  if (!state().machine.has_cublas) throw DeviceError("cannot load cuBLAS");
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::map<std::string_view, void*> functions = {
      {"cublasGetStatusString", address(cublasGetStatusString)},
      {"cublasCreate_v2", address(cublasCreate_v2)},
      {"cublasDestroy_v2", address(cublasDestroy_v2)},
      {"cublasSetStream_v2", address(cublasSetStream_v2)},
      {"cublasSetWorkspace_v2", address(cublasSetWorkspace_v2)},
      {"cublasSetMathMode", address(cublasSetMathMode)},
      {"cublasGemmStridedBatchedEx", address(batched_gemm)},
      {"cublasSgemm_v2", address(cublasSgemm_v2)}};
  return functions.at(name);
}

cudaError_t sort_pairs(void* room, std::size_t& room_bytes, Pairs in, Pairs out, int count,
                       int bits, cudaStream_t stream) {
  return call([&] {
    if (this_thread().last_error != cudaSuccess) throw Error("the sort met an earlier error");
    const std::size_t needed = 1 + std::size_t{8} * count;
    if (room == nullptr) {
      room_bytes = needed;
      return;
    }
    if (room_bytes < needed) throw Error("the sort has too little room");
    stream->add([=, card = stream->card] {
      state().memory.expect_allocated(room, needed, card);
      fill_with_garbage(room, needed);
      std::vector<int> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](int i) { return in.keys[i] % (1UL << bits); });
      for (int i = 0; i < count; ++i) {
        out.keys[i] = in.keys[order[i]];
        out.values[i] = in.values[order[i]];
      }
    });
  });
}

}  // namespace reel::emulator
