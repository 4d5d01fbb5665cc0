#include <reel/kernels/cases/conformance.h>
#include <reel/kernels/error.h>
#include <reel/tasks/choose_device.h>
#include <algorithm>

#include <charconv>
#include <optional>

namespace reel {
namespace {

/// Of "cuda" or "cuda:N".
std::optional<int> card_index(std::string_view name) {
  constexpr std::string_view kCard = "cuda:";
  if (name == "cuda") return 0;
  if (!name.starts_with(kCard)) return std::nullopt;
  int index = 0;
  const auto [end, error] = std::from_chars(name.begin() + kCard.size(), name.end(), index);
  return error == std::errc() && end == name.end() && index >= 0 ? std::optional(index)
                                                                 : std::nullopt;
}

void self_check(const Device& card) {
  using namespace kernels::cases;
  const std::string failure = check_device(card, Coverage::quick).first_failure();
  if (!failure.empty()) throw DeviceError("{} failed its self-check at {}", card.name(), failure);
}

Device chosen_card(const DeviceChoice& choice, int index, Precision precision) {
  Device card = choice.open_card({.index = index, .precision = precision});
  if (choice.name == "auto" && choice.needs_sound_card) {
    self_check(card);
    // A card that rounds is checked on its products alone.
    if (precision != Precision::fp32) self_check(choice.open_card({.index = index}));
  }
  return card;
}

}  // namespace

bool is_device_name(std::string_view name) {
  return name == "auto" || name == "cpu" || card_index(name);
}

Device choose_device(const DeviceChoice& choice) {
  if (!is_device_name(choice.name)) throw Error("unknown device {}", choice.name);
  const auto* named = std::ranges::find(kPrecisionNames, choice.precision);
  if (named == kPrecisionNames.end()) {
    throw Error("reel computes in fp32, or on a GPU in tf32 or bf16, but not in {}",
                choice.precision);
  }
  const auto precision = static_cast<Precision>(named - kPrecisionNames.begin());
  const bool exact = precision == Precision::fp32;
  if (choice.name == "cpu" && !exact) throw Error("the CPU computes in fp32, not {}", *named);

  try {
    if (choice.name != "cpu")
      return chosen_card(choice, card_index(choice.name).value_or(0), precision);
  } catch (const DeviceError& error) {
    const bool is_there = dynamic_cast<const MissingDevice*>(&error) == nullptr;
    if (choice.name != "auto") throw DeviceError("cannot use {}: {}", choice.name, error.what());
    if (is_there && !choice.needs_sound_card) throw;
    if (!exact) throw DeviceError("{} needs a GPU: {}", *named, error.what());
    if (is_there && choice.warn) {
      choice.warn(fmt::format("using the CPU, not the GPU: {}", error.what()));
    }
  }
  return Device::cpu({.threads = choice.threads});
}

std::vector<Device> choose_devices(const DeviceChoice& choice) {
  const Device chosen = choose_device(choice);
  if (chosen.driver().threads <= 1) return {chosen};
  std::vector<Device> devices;
  std::generate_n(std::back_inserter(devices), chosen.driver().threads,
                  [] { return Device::cpu({.threads = 1}); });
  return devices;
}

}  // namespace reel
