#pragma once

#include <reel/tasks/values/moment.h>

#include <cmath>

#include "values/rules.h"

namespace reel::values {

inline constexpr int kMinutesADay = 24 * 60;

struct ClockTime {
  int minutes;   ///< from midnight
  bool is_open;  ///< nothing says which half of the day it is in, so it stands as it was said
};

/// Any number of minutes, as a time of day.
inline int on_the_clock(double minutes) {
  const auto rest = static_cast<int>(std::fmod(minutes, kMinutesADay));
  return rest < 0 ? rest + kMinutesADay : rest;
}

inline int minutes_of_day(Moment now) {
  return on_the_clock(static_cast<double>(now.time_since_epoch().count()));
}

/// `part` settles a time that would be open.
std::optional<ClockTime> read_time(Words words, Moment now, std::optional<DayPart> part = {});

/// Puts an open end in the half of the day that makes the range shorter: "9 to 5", "7 to 9 pm".
void join_times(ClockTime& from, ClockTime& to);

}  // namespace reel::values
