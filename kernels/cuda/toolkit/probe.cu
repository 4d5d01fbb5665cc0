#include <toolkit.h>

namespace reel::kernels::gpu {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t compiled_generation(int* generation) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, do_nothing);
  *generation = attributes.ptxVersion / 10;
  return status;
}

cudaError_t clusters_at_once(int* count, int size, int shared_bytes) {
  const cudaError_t status =
      cudaFuncSetAttribute(do_nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (status != cudaSuccess) return status;
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(size), 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(size);
  config.blockDim = dim3(32);
  config.dynamicSmemBytes = shared_bytes;
  config.attrs = &cluster;
  config.numAttrs = 1;
  return cudaOccupancyMaxActiveClusters(count, do_nothing, &config);
}

}  // namespace reel::kernels::gpu
