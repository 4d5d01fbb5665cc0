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

/// The first digit of the compute capability that the current card's kernels were compiled for,
/// which may be older than the card.
cudaError_t compiled_generation(int* generation);

/// How many clusters of `size` blocks, with this much shared memory each, the current card runs at
/// once.
cudaError_t clusters_at_once(int* count, int size, int shared_bytes);

#ifdef __CUDACC__
/// The block's one T in shared memory. It starts out as garbage.
template <class T>
__device__ T& shared() {
  __shared__ T storage;
  return storage;
}

/// The shared memory that the launch asked for.
__device__ inline float* shared_floats() {
  extern __shared__ float4 sized_at_launch[];
  return reinterpret_cast<float*>(sized_at_launch);
}

// The rest came with compute capability 9.0. The host asks for none of it on an older card.

/// Waits until the launch before has ended, and lets the next one start and wait likewise.
__device__ inline void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Every thread of the cluster arrives, and then waits.
__device__ inline void arrive_in_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
#endif
}

__device__ inline void wait_for_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_wait();
#endif
}

/// The same place in the shared memory of another block, which must be running.
__device__ inline float* in_block_of_cluster([[maybe_unused]] int member, float* own) {
#if __CUDA_ARCH__ >= 900
  return static_cast<float*>(__cluster_map_shared_rank(own, member));
#else
  return own;
#endif
}
#endif

}  // namespace reel::kernels::gpu
