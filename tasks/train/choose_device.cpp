#include <reel/kernels/error.h>
#include <reel/tasks/train/choose_device.h>

namespace reel {

Device choose_device(const DeviceChoice& choice) {
  if (choice.name == "cuda" || choice.name.starts_with("cuda:")) {
    throw Error("cannot use {}: this build of reel has no CUDA backend", choice.name);
  }
  if (choice.name != "auto" && choice.name != "cpu") {
    throw Error("unknown device {}: it must be auto, cpu, cuda or cuda:N", choice.name);
  }
  if (choice.precision != "fp32") throw Error("the CPU computes in fp32, not {}", choice.precision);
  return Device::cpu({.threads = choice.threads});
}

}  // namespace reel
