#pragma once

#include <gmock/gmock.h>
#include <reel/kernels/cases.h>
#include <reel/kernels/device.h>
#include <reel/kernels/error.h>

#include <string>
#include <vector>

#include "support/cards.h"

namespace reel::kernels::cases {

/// The CPU backend on each instruction set that this machine has.
inline std::vector<Device> cpu_devices(int threads = 1) {
  std::vector<Device> devices;
  for (const std::string& simd : Device::simd_targets()) {
    devices.push_back(Device::cpu({.threads = threads, .simd = simd}));
  }
  return devices;
}

/// Calls `test` with a fresh workspace on the reference backend, each CPU device and a GPU.
template <class F>
void on_every_device(const F& test) {
  std::vector<Device> devices = cpu_devices();
  devices.push_back(Device::reference());
  devices.push_back(any_card());
  for (const Device& device : devices) {
    SCOPED_TRACE(device.name());
    Workspace work(device);
    test(work);
  }
}

inline Case row_named(const std::string& name) {
  for (const Case& row : table()) {
    if (row.name == name) return row;
  }
  throw Error("the table has no row {}", name);
}

inline auto near(const Values& values, double tolerance = 1e-6) {
  return testing::Pointwise(testing::DoubleNear(tolerance), values);
}

}  // namespace reel::kernels::cases
