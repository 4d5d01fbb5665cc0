#pragma once

#include <gtest/gtest.h>
#include <reel/kernels/error.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "emulator/emulator.h"

namespace reel {

/// This machine's GPU, or why it has none.
struct RealCard {
  std::optional<Device> device;
  std::string absence;

  RealCard() {
    try {
      device = Device::cuda();
    } catch (const DeviceError& error) {
      absence = error.what();
    }
  }
};

/// The CUDA backend on the real card if there is one, and else on the emulator.
inline Device any_card() {
  if (std::getenv("REEL_REQUIRE_CARD") != nullptr) return Device::cuda();
  return RealCard().device.value_or(emulator::device());
}

enum class Hardware { emulated, real };

/// Tests of the CUDA backend, each run as Emulated and as Card. Without a GPU the second skips, or
/// fails if REEL_REQUIRE_CARD is set.
class CudaTest : public testing::TestWithParam<Hardware> {
 protected:
  void SetUp() override {
    if (is_emulated()) return;
    const RealCard card;
    if (card.device) return;
    if (std::getenv("REEL_REQUIRE_CARD") != nullptr) FAIL() << card.absence;
    GTEST_SKIP() << "needs a GPU: " << card.absence;
  }

  static bool is_emulated() { return GetParam() == Hardware::emulated; }

  static Device card(const CudaOptions& options = {}) {
    return is_emulated() ? emulator::device(options) : Device::cuda(options);
  }
};

#define ON_BOTH_CARDS(suite)                                        \
  INSTANTIATE_TEST_SUITE_P(                                         \
      , suite, testing::Values(Hardware::emulated, Hardware::real), \
      [](const auto& run) { return run.param == Hardware::emulated ? "Emulated" : "Card"; })

}  // namespace reel
