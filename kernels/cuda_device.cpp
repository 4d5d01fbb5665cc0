#include <reel/kernels/device.h>
#include <reel/kernels/error.h>

#include "cuda/driver.h"

namespace reel {

Device Device::cuda([[maybe_unused]] const CudaOptions& options) {
#ifdef REEL_CUDA
  return Device(kernels::gpu::driver_for(options));
#else
  throw MissingDevice("this build of reel has no CUDA backend; build it where nvcc is installed");
#endif
}

}  // namespace reel
