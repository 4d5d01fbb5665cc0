#include <reel/kernels/error.h>
#include <reel/tasks/choose_device.h>

namespace reel {

bool is_device_name(std::string_view name) {
  constexpr std::string_view kCard = "cuda:";
  if (!name.starts_with(kCard)) return name == "auto" || name == "cpu" || name == "cuda";
  name.remove_prefix(kCard.size());
  return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

Device choose_device(const DeviceChoice& choice) {
  if (!is_device_name(choice.name)) throw Error("unknown device {}", choice.name);
  if (choice.name.starts_with("cuda")) {
    throw Error("cannot use {}: this build of reel has no CUDA backend", choice.name);
  }
  if (choice.precision != "fp32") throw Error("the CPU computes in fp32, not {}", choice.precision);
  return Device::cpu({.threads = choice.threads});
}

}  // namespace reel
