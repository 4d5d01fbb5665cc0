#pragma once

#include <gtest/gtest.h>
#include <reel/tensor/context.h>

#include <string>
#include <utility>
#include <vector>

#include "support/cards.h"

namespace reel {

/// `device`, but with spare rows and steps in every ragged batch, as a GPU has.
inline Device with_spare_capacity(const Device& device) {
  Device::Driver driver = device.driver();
  driver.name += " with spare capacity";
  driver.capacity = [](Index exact) { return round_up(exact + 1, 4); };
  return Device(std::move(driver));
}

/// The reference and the CPU, with and without spare capacity, the CPU on each instruction set,
/// and a GPU.
inline std::vector<Device> every_device() {
  std::vector<Device> devices = {Device::reference(), with_spare_capacity(Device::reference()),
                                 with_spare_capacity(Device::cpu({.threads = 2}))};
  for (const std::string& simd : Device::simd_targets()) {
    devices.push_back(Device::cpu({.threads = 1, .simd = simd}));
  }
  devices.push_back(any_card());
  return devices;
}

/// Calls `test` with a fresh context on each of them.
inline void on_every_device(FunctionRef<Context&> test) {
  for (const Device& device : every_device()) {
    SCOPED_TRACE(device.name());
    Context context(device, {.spare_rows = true});
    test(context);
  }
}

/// What rounding may cost in a small computation on this context's device.
inline double tolerance_of(const Context& context) {
  return context.device().real() == DType::f64 ? 1e-11 : 2e-5;
}

}  // namespace reel
