#include "cuda/stream.h"

namespace reel::kernels::gpu {

cudaLaunchConfig_t Stream::configure(Grid grid,
                                     std::array<cudaLaunchAttribute, 2>& attributes) const {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(card_.narrow(grid.blocks));
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = handle();
  config.attrs = attributes.data();
  if (grid.cluster > 1) {
    cudaLaunchAttribute& cluster = attributes[config.numAttrs++];
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
  }
  if (card_.overlaps_launches()) {
    cudaLaunchAttribute& overlap = attributes[config.numAttrs++];
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
  }
  return config;
}

}  // namespace reel::kernels::gpu
