#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace reel {

/// Everything that reel throws. The message is one line that names the cause and the place.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// The fault lies with the device, not with the input: it is absent, full or broken.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The build or the machine has no such device at all.
class MissingDevice : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace reel
