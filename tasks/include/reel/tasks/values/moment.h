#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace reel {

/// When something is said, by the speaker's own clock.
using Moment = std::chrono::local_time<std::chrono::minutes>;

Moment local_now();

/// From ISO 8601, such as 2022-03-15T09:00. The time may be left out. Seconds and a zone are passed
/// over, as the clock's face is what "tomorrow" goes by.
std::optional<Moment> parse_moment(std::string_view text);
std::string to_string(Moment moment);

}  // namespace reel
