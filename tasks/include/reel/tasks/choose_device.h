#pragma once

#include <reel/kernels/device.h>

#include <functional>
#include <string>

namespace reel {

/// A device as users name it.
struct DeviceChoice {
  std::string name = "auto";       ///< auto, cpu, cuda or cuda:N
  std::string precision = "fp32";  ///< fp32, tf32 or bf16
  int threads = 0;                 ///< of the CPU; 0 for every core that the process may use
  /// Whether `auto` passes over a card that cannot be opened, or that disagrees with the reference
  /// on a sample of the kernels.
  bool needs_sound_card = true;
  /// Told why, when `auto` passes over a card that is there.
  std::function<void(const std::string&)> warn;
  std::function<Device(const CudaOptions&)> open_card = Device::cuda;
};

bool is_device_name(std::string_view name);

/// `auto` is the first card if it works, and else the CPU. For any other name this throws, naming
/// what is missing, if this build or machine cannot give it.
Device choose_device(const DeviceChoice& choice);

/// For jobs that can run side by side, which is faster than sharing each among threads: the card,
/// or else a CPU device of one thread for each thread.
std::vector<Device> choose_devices(const DeviceChoice& choice);

}  // namespace reel
