#pragma once

// date_rules.cpp finds what a text says of a date, and calendar.cpp which days that leaves.

#include <reel/tasks/values/value.h>

#include "values/rules.h"

namespace reel::values {

using Day = std::chrono::local_days;

struct Days {
  Day first, last;
};

struct Stretch {
  double count;
  TimeUnit unit;
};

struct DateParts {
  std::optional<int> day, month, year, weekday;
  std::optional<int> nth;          ///< such weekday of its month; -1 is the last
  std::optional<int> from_easter;  ///< in days
  std::optional<int> lasts;        ///< days, for a season or a weekend
  std::optional<int> months;       ///< likewise, for a quarter
  std::optional<int> way;          ///< the -1 of "last May" or the 1 of "next Friday"
  std::optional<int> edge;         ///< the -1 of "the start of", or the 1 of "the end of"
  std::optional<Stretch> within;   ///< "next month": it lies in that month
  std::optional<Stretch> moved;    ///< "3 days ago": today, moved by that
  std::optional<Stretch> after;    ///< "a week from": moves whatever the rest says
  std::optional<bool> whole_week;  ///< "the week of"

  /// What stands for the day and the month in "3/4", until the order is known.
  std::optional<std::array<int, 2>> figures;

  bool far_weekdays = false;  ///< see Conventions

  bool is_whole() const {
    return day || month || year || weekday || from_easter || within || moved || figures;
  }
  /// Whether it means the same under any Occurrence.
  bool is_anchored() const { return year || within || moved || way; }
};

std::optional<DateParts> parse_date(Words words, const Conventions& conventions);

/// Nothing if there is no such day. "Friday" is never today, but "the 5th" may be.
std::optional<Days> days_of(const DateParts& parts, Day today, Occurrence occurrence);

/// The ends of a range, where each may supply what the other leaves out.
std::array<std::optional<Days>, 2> days_of_range(const DateParts& from, const DateParts& to,
                                                 Day today, Occurrence occurrence);

/// The week, from Monday, or the month, quarter or year that `day` is in.
Days unit_around(Day day, TimeUnit unit);

/// A month on from the 31st is the next month's last day. Nothing if it makes no whole number of
/// days or months, or leaves the calendar.
std::optional<Day> moved_by(Day day, Stretch stretch);

}  // namespace reel::values
