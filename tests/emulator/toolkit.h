#pragma once

// Stands in for kernels/cuda/toolkit/toolkit.h: the part of CUDA that the backend uses, under
// CUDA's own names, for an ordinary C++ compiler. emulator.h says what the emulated card checks.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>
#include <typeinfo>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define CUDART_VERSION 13000

namespace reel::emulator {

// ---- Inside a kernel ----

/// Grids and blocks have one dimension.
struct dim3 {
  unsigned x;
  constexpr dim3(unsigned size = 1) noexcept : x(size) {}
};

struct alignas(16) float4 {
  float x, y, z, w;
};

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
void __syncwarp();
std::uint64_t exchange_in_warp(std::uint64_t bits, int distance);
void await_earlier_work();
void arrive_in_cluster();
void wait_for_cluster();
float* shared_floats();
float* in_block_of_cluster(int member, float* own);
void* shared_memory(const std::type_info& type, std::size_t bytes);

/// The whole warp must take part, whatever the mask.
template <class T>
  requires std::is_arithmetic_v<T>
T __shfl_xor_sync(unsigned /*mask*/, T value, int distance) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = exchange_in_warp(bits, distance);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T& shared() {
  return *static_cast<T*>(shared_memory(typeid(T), sizeof(T)));
}

// Threads take turns, and give way only at barriers.
inline int atomicCAS(int* address, int expected, int value) {
  const int old = *address;
  if (old == expected) *address = value;
  return old;
}

// ---- The runtime ----

enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorNoDevice,
  cudaErrorMisuse  // all else; cudaGetErrorString says what
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaStreamCaptureMode { cudaStreamCaptureModeThreadLocal };
inline constexpr unsigned cudaStreamNonBlocking = 1, cudaEventDefault = 0,
                          cudaEventDisableTiming = 2;

using cudaStream_t = struct Queue*;
using cudaEvent_t = struct Event*;
using cudaGraph_t = struct Graph*;
using cudaGraphExec_t = struct ReadyGraph*;

struct cudaDeviceProp {
  const char* name;
  int major;
  int multiProcessorCount;
  std::size_t sharedMemPerBlockOptin;
};

enum cudaLaunchAttributeID {
  cudaLaunchAttributeClusterDimension,
  cudaLaunchAttributeProgrammaticStreamSerialization
};
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  struct {
    struct {
      unsigned x, y, z;
    } clusterDim;
    int programmaticStreamSerializationAllowed;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
  std::size_t dynamicSmemBytes;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card);
cudaError_t cudaSetDevice(int card);
cudaError_t compiled_generation(int* generation);
cudaError_t clusters_at_once(int* count, int size, int shared_bytes);

cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
/// On this card each piece of work takes a millisecond.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready);
cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream);

/// `words` are the arguments' bytes, in which the card looks for pointers that it cannot follow.
cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::vector<std::uintptr_t> words, std::function<void()> thread);

cudaError_t allow_shared_bytes(const void* kernel, int bytes);

template <class... Parameters>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Parameters...), cudaFuncAttribute /*only*/,
                                 int bytes) {
  return allow_shared_bytes(reinterpret_cast<const void*>(kernel), bytes);
}

template <class T>
void append_words(T argument, std::vector<std::uintptr_t>& words) {
  static_assert(std::is_trivially_copyable_v<T>, "a card gets only an argument's bytes");
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);
#endif
  const std::size_t first = words.size();
  words.resize(first + (sizeof argument + 7) / 8);  // NOLINT(bugprone-sizeof-expression)
  std::memcpy(&words[first], static_cast<void*>(&argument), sizeof argument);  // NOLINT(bugprone-*)
}

template <class... Parameters>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const std::type_identity_t<Parameters>&... arguments) {
  std::vector<std::uintptr_t> words;
  (append_words(arguments, words), ...);
  return launch(*config, reinterpret_cast<const void*>(kernel), std::move(words),
                [=] { kernel(arguments...); });
}

// ---- cuBLAS and the sort ----

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_MISUSE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TF32_TENSOR_OP_MATH };
enum cudaDataType { CUDA_R_32F, CUDA_R_16BF };
enum cublasComputeType_t { CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32 };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT };
using cublasHandle_t = struct BlasHandle*;

const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                              int m, int n, int k, const float* alpha, const float* a, int lda,
                              const float* b, int ldb, const float* beta, float* c, int ldc);
void* cublas_function(const char* name);

struct Pairs {
  unsigned* keys;
  int* values;
};

cudaError_t sort_pairs(void* room, std::size_t& room_bytes, Pairs in, Pairs out, int count,
                       int bits, cudaStream_t stream);

}  // namespace reel::emulator

// NOLINTEND(readability-identifier-naming)

namespace reel::kernels::gpu {
using namespace emulator;
}  // namespace reel::kernels::gpu
