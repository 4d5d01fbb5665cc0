#include <algorithm>
#include <cmath>
#include <utility>

#include "values/dates.h"

namespace reel::values {
namespace {

namespace chrono = std::chrono;
using chrono::days;
using chrono::months;
using chrono::year_month;
using chrono::year_month_day;

constexpr int kLastYear = 9999;

bool is_in_calendar(Day day) {
  return day >= Day(chrono::year(1) / 1 / 1) && day <= Day(chrono::year(kLastYear) / 12 / 31);
}

year_month month_of(Day day) {
  const year_month_day date(day);
  return date.year() / date.month();
}

int weekday_of(Day day) { return static_cast<int>(chrono::weekday(day).iso_encoding()) - 1; }

/// The Sunday after the church's full moon, by Gauss's rule in Lichtenberg's form.
Day easter(chrono::year of) {
  const int year = static_cast<int>(of), century = year / 100;
  const int moon_shift = 15 + (3 * century + 3) / 4 - (8 * century + 13) / 25;
  const int moon = (19 * (year % 19) + moon_shift) % 30;
  const Day full_moon = Day(of / 3 / 21) + days(moon - (moon + year % 19 / 11) / 29);
  return full_moon + days(7 - (weekday_of(full_moon) + 1) % 7);
}

/// What the parts name in one month, if anything.
std::optional<Days> days_in(year_month month, const DateParts& p) {
  if (p.month && month.month() != chrono::month(*p.month)) return std::nullopt;
  Day day;
  if (p.from_easter) {
    day = easter(month.year()) + days(*p.from_easter);
  } else if (p.nth && p.weekday) {
    const chrono::weekday weekday(*p.weekday + 1);
    day = *p.nth < 0 ? Day(month / weekday[chrono::last]) : Day(month / weekday[*p.nth]);
  } else if (p.day) {
    day = Day(month / 1) + days(*p.day - 1);
  } else if (!p.weekday) {
    return Days{Day(month / 1), Day((month + months(p.months.value_or(1) - 1)) / chrono::last)};
  } else {
    return std::nullopt;  // "a Friday in May"
  }
  if (month_of(day) != month || (p.weekday && weekday_of(day) != *p.weekday)) return std::nullopt;
  return Days{day, day + days(p.lasts.value_or(1) - 1)};
}

/// The first that starts in the window.
std::optional<Days> days_within(Days window, const DateParts& p) {
  for (year_month month = month_of(window.first); month <= month_of(window.last);
       month += months(1)) {
    const std::optional<Days> found = days_in(month, p);
    if (found && found->first >= window.first && found->first <= window.last) return found;
  }
  return std::nullopt;
}

/// The first that is met from today on, in the direction `way`. A `strict` one may not hold today.
std::optional<Days> occurrence_of(const DateParts& p, Day today, int way, bool strict) {
  if (p.weekday && !p.day && !p.month && !p.nth && !p.from_easter) {
    const int lasts = p.lasts.value_or(1);
    Day day = today - days(weekday_of(today) - *p.weekday);
    const bool is_under_way = !strict && lasts > 1 && day <= today;
    if (!is_under_way && (way > 0 ? day <= today : day >= today)) day += days(7 * way);
    return Days{day, day + days(lasts - 1)};
  }
  constexpr int kLongestWait = 41 * 12;  // months, for a 29th of February on a given weekday
  for (int i = p.lasts || p.months ? -4 : 0; i < kLongestWait;
       ++i) {  // a season may have begun already
    const std::optional<Days> found = days_in(month_of(today) + months(i * way), p);
    if (!found) continue;
    const auto [first, last] = *found;
    if (way > 0 ? (strict ? first > today : last >= today)
                : (strict ? last < today : first <= today))
      return found;
  }
  return std::nullopt;
}

std::optional<Days> unanchored_days(const DateParts& p, Day today, Occurrence occurrence) {
  if (occurrence != Occurrence::nearest)
    return occurrence_of(p, today, occurrence == Occurrence::previous ? -1 : 1, false);
  const std::optional<Days> next = occurrence_of(p, today, 1, false);
  const std::optional<Days> previous = occurrence_of(p, today, -1, false);
  if (!next || !previous) return std::nullopt;
  return next->first - today <= today - previous->last ? next : previous;
}

/// The days that "2021", "next month" or "3 weeks ago" leave for the other parts to choose among.
std::optional<Days> window_of(const DateParts& p, Day today, bool is_narrowed) {
  if (int{p.year.has_value()} + int{p.within.has_value()} + int{p.moved.has_value()} > 1)
    return std::nullopt;
  if (p.year) {
    if (*p.year > kLastYear) return std::nullopt;
    return unit_around(Day(chrono::year(*p.year) / 1 / 1), TimeUnit::year);
  }
  const Stretch stretch = p.within.value_or(p.moved.value_or(Stretch{}));
  const std::optional<Day> day = moved_by(today, stretch);
  if (!day) return std::nullopt;
  return p.within || is_narrowed ? unit_around(*day, stretch.unit) : Days{*day, *day};
}

std::optional<Days> days_in_window(const DateParts& p, Day today, bool by_month) {
  const std::optional<Days> window = window_of(p, today, by_month || p.weekday);
  if (!window || (!by_month && !p.weekday)) return window;
  const days length = window->last - window->first + days(1);
  if (by_month) {
    const bool is_one_month = p.month || p.from_easter || length <= days(31);
    return is_one_month ? days_within(*window, p) : std::nullopt;
  }
  const std::optional<Days> found = occurrence_of(p, window->first - days(1), 1, true);
  return found && length <= days(7) && found->first <= window->last ? found : std::nullopt;
}

std::optional<Days> named_days(DateParts p, Day today, Occurrence occurrence) {
  if (p.day && p.weekday && !p.far_weekdays) {  // then the weekday only confirms the date
    const std::optional<int> weekday = std::exchange(p.weekday, {});
    const std::optional<Days> found = named_days(p, today, occurrence);
    return found && weekday_of(found->first) == weekday ? found : std::nullopt;
  }
  const bool by_month = p.day || p.month || p.nth || p.from_easter;
  if (p.way == 1 && !by_month && !p.within) {  // "next Friday" is next week's
    p.within = {1, TimeUnit::week};
    p.way.reset();
  }
  if (!p.is_anchored() && occurrence == Occurrence::this_year && (p.month || p.from_easter))
    p.within = {0, TimeUnit::year};
  if (!p.is_anchored()) return unanchored_days(p, today, occurrence);
  if (p.way && (p.year || p.within || p.moved)) return std::nullopt;
  if (p.way) return occurrence_of(p, today, *p.way < 0 ? -1 : 1, *p.way != 0);

  return days_in_window(p, today, by_month);
}

}  // namespace

Days unit_around(Day day, TimeUnit unit) {
  const auto of_months = [&](unsigned count) {
    const year_month own = month_of(day);
    const year_month first = own - months((static_cast<unsigned>(own.month()) - 1) % count);
    return Days{Day(first / 1), Day((first + months(count)) / 1) - days(1)};
  };
  const Day monday = day - days(weekday_of(day));
  switch (unit) {
    case TimeUnit::week: return {monday, monday + days(6)};
    case TimeUnit::fortnight: return {monday, monday + days(13)};
    case TimeUnit::month: return of_months(1);
    case TimeUnit::quarter: return of_months(3);
    case TimeUnit::year: return of_months(12);
    default: return {day, day};
  }
}

std::optional<Day> moved_by(Day day, Stretch stretch) {
  constexpr std::array kSize = {0,  0, 1, 7,
                                14, 1, 3, 12};  // in days, and from a month on in months
  const double steps = stretch.count * kSize[static_cast<std::size_t>(stretch.unit)];
  if (stretch.unit < TimeUnit::day || steps != std::floor(steps) || std::abs(steps) > 100'000)
    return std::nullopt;
  const year_month month = month_of(day) + months(static_cast<int>(steps));
  const Day moved =
      stretch.unit < TimeUnit::month
          ? day + days(static_cast<int>(steps))
          : std::min(Day(month / 1) + (day - Day(month_of(day) / 1)), Day(month / chrono::last));
  return is_in_calendar(moved) ? std::optional(moved) : std::nullopt;
}

std::optional<Days> days_of(const DateParts& parts, Day today, Occurrence occurrence) {
  const auto is_within = [](std::optional<int> part, int least, int most) {
    return !part || (*part >= least && *part <= most);
  };
  if (!is_within(parts.day, 1, 31) || !is_within(parts.month, 1, 12) ||
      !is_within(parts.nth, -1, 5) || parts.nth == 0 ||
      (parts.day && (parts.nth || parts.from_easter))) {
    return std::nullopt;
  }
  std::optional<Days> found = named_days(parts, today, occurrence);
  if (!found) return std::nullopt;
  if (parts.edge) found->first = found->last = *parts.edge < 0 ? found->first : found->last;
  if (parts.after) {
    const std::optional<Day> day = moved_by(found->first, *parts.after);
    if (!day || found->first != found->last) return std::nullopt;
    found = {*day, *day};
  }
  if (parts.whole_week) found = unit_around(found->first, TimeUnit::week);
  return is_in_calendar(found->first) && is_in_calendar(found->last) ? found : std::nullopt;
}

std::array<std::optional<Days>, 2> days_of_range(const DateParts& from, const DateParts& to,
                                                 Day today, Occurrence occurrence) {
  std::optional<Days> first = days_of(from, today, occurrence);
  std::optional<Days> last = days_of(to, today, occurrence);
  const bool end_says_more = (from.day && !from.month && (to.month || to.within)) ||
                             (from.month && to.year) || occurrence == Occurrence::previous;
  if (last && !from.is_anchored() && end_says_more) {
    first = days_of(from, last->last, Occurrence::previous);
  } else if (first && !to.is_anchored()) {
    last = days_of(to, first->first, Occurrence::next);
  }
  return {first, last};
}

}  // namespace reel::values
