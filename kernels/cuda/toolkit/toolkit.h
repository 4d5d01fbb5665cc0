#pragma once

// All that the backend takes from the CUDA toolkit. The tests put a header of their own in its
// place, and so build the rest of the backend, unchanged, for an emulated card.

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstddef>

namespace reel::kernels::gpu {

/// The address of a cuBLAS function. Linking cuBLAS would cost every start 100 ms and 200 MB, and
/// stop reel on a machine without it, so the first call loads it. Throws if that fails.
void* cublas_function(const char* name);

/// Pairs of a key and a value, in device memory.
struct Pairs {
  unsigned* keys;
  int* values;
};

/// Queues a stable sort by the keys' lowest `bits`. With no `room` it only sets `room_bytes`.
cudaError_t sort_pairs(void* room, std::size_t& room_bytes, Pairs in, Pairs out, int count,
                       int bits, cudaStream_t stream);

#ifdef __CUDACC__
/// The block's one T in shared memory. It starts out as garbage.
template <class T>
__device__ T& shared() {
  __shared__ T storage;
  return storage;
}
#endif

}  // namespace reel::kernels::gpu
