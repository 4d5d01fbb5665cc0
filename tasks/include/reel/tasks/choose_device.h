#pragma once

#include <reel/kernels/device.h>

#include <string>

namespace reel {

/// A device as users name it.
struct DeviceChoice {
  std::string name = "auto";       ///< auto, cpu, cuda or cuda:N
  std::string precision = "fp32";  ///< fp32, tf32 or bf16
  int threads = 0;                 ///< 0 for every core that the process may use
};

bool is_device_name(std::string_view name);

/// Throws, naming what is missing, if this build or machine cannot give it.
Device choose_device(const DeviceChoice& choice);

}  // namespace reel
