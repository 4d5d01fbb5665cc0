#include <gmock/gmock.h>
#include <reel/kernels/cases/conformance.h>
#include <reel/kernels/cases/forwarding_backend.h>
#include <reel/tasks/choose_device.h>

#include "support/cards.h"

namespace reel {
namespace {

using kernels::cases::device_with;
using kernels::cases::ForwardingBackend;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;

class ChooseDevice : public testing::Test {
 protected:
  std::string chosen(DeviceChoice choice, Device (*card)(const CudaOptions&) = emulator::device) {
    choice.open_card = card;
    choice.warn = [&](const std::string& warning) { warnings.push_back(warning); };
    return choose_device(choice).name();
  }

  /// A card that is really the CPU, with one fault.
  template <class Faulty>
  static Device faulty(const CudaOptions& /*options*/) {
    Device::Driver driver = device_with<Faulty>(Device::cpu()).driver();
    driver.name = "faulty card";
    return Device(driver);
  }

  std::vector<std::string> warnings;
};

struct ForgetsToPool : ForwardingBackend {
  using ForwardingBackend::ForwardingBackend;
  void pool_backward(const kernels::PoolArgs& /*args*/) override {}
};

struct ForgetsToReplay : ForwardingBackend {
  using ForwardingBackend::ForwardingBackend;
  void replay(std::uint64_t /*key*/, FunctionRef<> step) override {
    if (!std::exchange(seen, true)) step();
  }
  void forget_replays() override { seen = false; }
  bool seen = false;
};

struct RoundsByChance : ForwardingBackend {
  using ForwardingBackend::ForwardingBackend;
  void random(const kernels::RandomArgs& args) override {
    kernels::RandomArgs nudged = args;
    nudged.centre += 1e-7 * (++calls % 2);
    ForwardingBackend::random(nudged);
  }
  int calls = 0;
};

TEST_F(ChooseDevice, AutoTakesAnEmulatedCardThatPassesItsSelfCheck) {
  EXPECT_EQ(chosen({}), "cuda:0 (Emulator, fp32)");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(ChooseDevice, AutoPassesOverACardThatFailsAndSaysWhy) {
  EXPECT_THAT(chosen({}, faulty<ForgetsToPool>), StartsWith("cpu"));
  EXPECT_THAT(chosen({}, faulty<ForgetsToReplay>), StartsWith("cpu"));
  EXPECT_THAT(chosen({}, faulty<RoundsByChance>), StartsWith("cpu"));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("not the GPU: faulty card failed its self-check at pool/"),
                          HasSubstr("when replayed"), HasSubstr("different bytes")));
  EXPECT_EQ(chosen({.needs_sound_card = false}, faulty<ForgetsToPool>), "faulty card");
}

TEST_F(ChooseDevice, ACheckDoesNotPassOverACardThatCannotBeOpened) {
  const emulator::UseMachine machine({.has_cublas = false});
  EXPECT_THROW(choose_device({.needs_sound_card = false, .open_card = emulator::device}),
               DeviceError);
}

TEST_F(ChooseDevice, AutoIsSilentOnlyWhereThereIsNoCardAtAll) {
  for (const emulator::Machine& machine : {emulator::Machine{.driver_version = 0},
                                           {.cards = 0},
                                           {.driver_version = 12000},
                                           {.has_cublas = false},
                                           {.memory = 0}}) {
    const emulator::UseMachine use(machine);
    EXPECT_THAT(chosen({}), StartsWith("cpu"));
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("supports CUDA 12.0"), HasSubstr("cuBLAS"),
                                    HasSubstr("out of memory")));
}

TEST_F(ChooseDevice, ANamedDeviceIsGivenOrRefused) {
  EXPECT_THAT(chosen({.name = "cpu"}), StartsWith("cpu"));
  EXPECT_EQ(chosen({.name = "cuda:1", .precision = "tf32"}), "cuda:1 (Emulator, tf32)");
  const emulator::UseMachine use({.driver_version = 0});
  EXPECT_THAT([&] { chosen({.name = "cuda"}); },
              ThrowsMessage<DeviceError>("cannot use cuda: no NVIDIA driver is installed"));
  EXPECT_THAT([&] { chosen({.precision = "tf32"}); },
              ThrowsMessage<Error>(AllOf(HasSubstr("tf32 needs a GPU"), HasSubstr("driver"))));
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_FALSE(is_device_name(name)) << name;
  }
}

}  // namespace
}  // namespace reel
