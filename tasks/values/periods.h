#pragma once

#include <variant>

#include "values/dates.h"

namespace reel::values {

/// "3 nights", in days, or "2 hours", in minutes.
struct Lasting {
  double count;
};
/// "the 2nd of each month"
struct Recurring {};
/// In minutes from midnight.
struct Hours {
  int from, to;
};

using Period = std::variant<Lasting, Recurring, Days, Hours>;

std::optional<Period> read_date_period(Words words, Day today, const Conventions& conventions);
std::optional<Period> read_time_period(Words words, Moment now);

/// "to", "until" or a dash.
bool joins_range(const Lexeme& word);

}  // namespace reel::values
