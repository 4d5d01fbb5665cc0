#pragma once

#include <reel/tasks/choose_device.h>

namespace reel::bench {

inline bool is_card(const DeviceChoice& choice) { return choice.name.starts_with("cuda"); }

void register_kernels(const DeviceChoice& choice);
void register_layers(DeviceChoice choice);

}  // namespace reel::bench
