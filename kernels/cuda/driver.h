#pragma once

#include <reel/kernels/device.h>

namespace reel::kernels::gpu {

/// Device::cuda, in a build that has CUDA.
Device::Driver driver_for(const CudaOptions& options);

}  // namespace reel::kernels::gpu
