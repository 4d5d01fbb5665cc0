// A period is a length, such as "3 nights", or has two ends, as "next week" and "9 to 5" do.

#include "values/periods.h"

#include <algorithm>
#include <utility>

#include "values/times.h"

namespace reel::values {
namespace {

/// A sum such as "1 hour and 20 minutes", perhaps after "last" or "next".
struct LengthParts {
  std::array<std::optional<double>, 8> of_unit;  // by TimeUnit
  std::optional<double> nights, weekends;
  std::optional<int> way;
  bool is_counted = false;  // "last 2 weeks", and not "last week"

  bool has(TimeUnit least, TimeUnit most) const {
    return std::ranges::any_of(
        std::span(of_unit).first(std::to_underlying(most) + 1).subspan(std::to_underlying(least)),
        [](const auto& count) { return count.has_value(); });
  }
  bool has_hours() const { return has(TimeUnit::minute, TimeUnit::hour); }
  bool has_days() const { return nights || weekends || has(TimeUnit::day, TimeUnit::year); }
  bool is_whole() const { return has_hours() || has_days(); }

  double in(TimeUnit unit) const { return of_unit[std::to_underlying(unit)].value_or(0); }
  TimeUnit smallest() const {
    return static_cast<TimeUnit>(
        std::ranges::find_if(of_unit, [](const auto& count) { return count.has_value(); }) -
        of_unit.begin());
  }
  double minutes() const { return in(TimeUnit::minute) + 60 * in(TimeUnit::hour); }
  /// As NLU++ counts: a month has 30 days, and a stay is as long as its nights.
  double days() const {
    const double longer = 7 * in(TimeUnit::week) + 14 * in(TimeUnit::fortnight) +
                          30 * in(TimeUnit::month) + 90 * in(TimeUnit::quarter) +
                          365 * in(TimeUnit::year);
    return longer + nights.value_or(in(TimeUnit::day) + 2 * weekends.value_or(0));
  }
};

using P = LengthParts&;
using C = const Captures&;

bool counted(P p, double count, const Lexeme& unit) {
  p.is_counted = true;
  return set_once(p.of_unit[unit.whole()], count);
}

template <TimeUnit kOf>
bool one(P p, C /*captures*/) {
  return set_once(p.of_unit[std::to_underlying(kOf)], 1);
}

Rules<LengthParts> length_rules() {
  return {
      {"a? quarter of an hour", [](P p, C) { return set_once(p.of_unit[0], 15); }},
      {"a? half an|-? <unit>", [](P p, C c) { return counted(p, 0.5, c[0]); }},
      {"<count> <unit> and a half", [](P p, C c) { return counted(p, c[0].value + 0.5, c[1]); }},
      {"<unit> and a half", [](P p, C c) { return counted(p, 1.5, c[0]); }},
      {"<count> of|-? more|extra|whole|full? <unit>",
       [](P p, C c) { return counted(p, c[0].value, c[1]); }},
      {"<count> of|-? more|extra? nights", [](P p, C c) { return set_once(p.nights, c[0].value); }},
      {"<count> weekend", [](P p, C c) { return set_once(p.weekends, c[0].value); }},
      {"<number> seconds", [](P p, C c) { return set_once(p.of_unit[0], c[0].value / 60); }},
      {"<shift>",
       [](P p, C c) { return c[0].value != 0 && !p.is_whole() && set_once(p.way, c[0].whole()); }},
      {"coming", [](P p, C) { return !p.is_whole() && set_once(p.way, 1); }},
      {"each|per|the|another <unit>",
       [](P p, C c) { return set_once(p.of_unit[c[0].whole()], 1); }},
      {"<unit>", [](P p, C c) { return p.way && set_once(p.of_unit[c[0].whole()], 1); }},
      {"each|per|the|another night", [](P p, C) { return set_once(p.nights, 1); }},
      {"overnight", [](P p, C) { return set_once(p.nights, 1); }},
      {"weekend", [](P p, C) { return set_once(p.weekends, 1); }},
      {"fortnight|fortnightly", one<TimeUnit::fortnight>},
      {"hourly", one<TimeUnit::hour>},
      {"daily", one<TimeUnit::day>},
      {"weekly", one<TimeUnit::week>},
      {"monthly", one<TimeUnit::month>},
      {"quarterly", one<TimeUnit::quarter>},
      {"yearly|annually|annual", one<TimeUnit::year>},
      {"a|the|each|for|in|over|during|within|around|and|long|,|.|?|!"},
  };
}

std::optional<LengthParts> parse_length(Words words) {
  static const Rules<LengthParts> rules = length_rules();
  return parse(words, rules);
}

/// Gives `read` each way to cut "from A to B" or "between A and B", until it has a period.
std::optional<Period> read_range(Words words, const auto& read) {
  const bool is_between = !words.empty() && words.front().text == "between";
  if (is_between || (!words.empty() && words.front().text == "from")) words = words.subspan(1);
  for (std::size_t at = 1; at + 1 < words.size(); ++at) {
    if (!joins_range(words[at]) && !(is_between && words[at].text == "and")) continue;
    if (const auto period = read(words.first(at), words.subspan(at + 1))) return period;
  }
  return std::nullopt;
}

/// As in NLU++, whole units up to the start of this one, or from the start of the next.
std::optional<Period> days_beside(const LengthParts& length, int way, Day today) {
  const TimeUnit unit = length.smallest();
  if (length.nights || length.weekends) return std::nullopt;
  const Days own = unit_around(today, unit);
  std::optional<Day> far = way < 0 ? own.first : own.last + std::chrono::days(1);
  const Day near = *far;
  for (std::size_t i = std::to_underlying(unit); far && i < length.of_unit.size(); ++i)
    far = moved_by(*far, {way * length.of_unit[i].value_or(0), static_cast<TimeUnit>(i)});
  if (!far) return std::nullopt;
  return Days{std::min(near, *far), std::max(near, *far)};
}

/// "each Friday", "the 2nd of every month"
bool recurs(Words words) {
  static const std::vector<WordPattern> always = {"each other <unit>", "each weekday",
                                                  "each other <weekday>", "twice a|per <unit>",
                                                  "<count> times a|per <unit>"};
  for (const WordPattern& pattern : always) {
    if (Captures found; !words.empty() && pattern.match(words, found) == words.size()) return true;
  }
  std::vector<Lexeme> once(std::from_range, words);
  const auto each = std::ranges::find(once, "each", &Lexeme::text);
  if (each == once.end()) return false;
  *each = look_up("this");
  const std::optional<DateParts> parts = parse_date(once, {});
  return parts && parts->day <= 31;
}

/// "next week", or "since May"
std::optional<Period> days_named(Words words, Day today, const Conventions& conventions) {
  const bool is_since = !words.empty() && words.front().text == "since";
  const auto parts = parse_date(words.subspan(is_since ? 1 : 0), conventions);
  if (!parts) return std::nullopt;
  const auto named =
      days_of(*parts, today, is_since ? Occurrence::previous : conventions.occurrence);
  if (!named || (is_since && named->first > today)) return std::nullopt;
  return is_since ? Days{named->first, today} : *named;
}

}  // namespace

bool joins_range(const Lexeme& word) {
  return word.text == "to" || word.text == "until" || word.text == "-";
}

std::optional<Period> read_date_period(Words words, Day today, const Conventions& conventions) {
  if (const auto length = parse_length(words); length && !length->has_hours()) {
    if (!length->way) return Lasting{length->days()};
    if (length->is_counted) return days_beside(*length, *length->way, today);
  }
  if (recurs(words)) return Recurring{};
  static const WordPattern so_far = "this|the? <unit> to|so date|far";
  if (Captures found; !words.empty() && so_far.match(words, found) == words.size())
    return Days{unit_around(today, static_cast<TimeUnit>(found[0].whole())).first, today};
  const auto range = read_range(words, [&](Words start, Words end) -> std::optional<Period> {
    const auto from = parse_date(start, conventions);
    const auto to = parse_date(end, conventions);
    if (!from || !to) return std::nullopt;
    const auto [first, last] = days_of_range(*from, *to, today, conventions.occurrence);
    if (!first || !last || last->last < first->first) return std::nullopt;
    return Days{first->first, last->last};
  });
  const bool is_one_date = words.size() == 5 && words[1].text == "-" && words[3].text == "-";
  if (range && !is_one_date) return range;

  return days_named(words, today, conventions);
}

std::optional<Period> read_time_period(Words words, Moment now) {
  // As NLU++ has them.
  static const std::vector<std::pair<WordPattern, Hours>> parts_of_day = {
      {"in|during? the|this|tomorrow|yesterday? morning", {0, 12 * 60}},
      {"in|during? the|this|tomorrow|yesterday? afternoon", {12 * 60, 19 * 60}},
      {"in|during|at? the|this|tomorrow|yesterday|last? evening|night|tonight", {18 * 60, 0}},
      {"overnight", {18 * 60, 6 * 60}}};
  for (const auto& [pattern, hours] : parts_of_day) {
    if (Captures none; !words.empty() && pattern.match(words, none) == words.size()) return hours;
  }
  if (const auto length = parse_length(words); length && !length->has_days()) {
    const double minutes = length->minutes();
    if (!length->way) return Lasting{minutes};
    if (minutes > kMinutesADay) return std::nullopt;  // the ends have no dates
    const int start = minutes_of_day(now);
    if (*length->way < 0) return Hours{on_the_clock(start - minutes), start};
    // As in NLU++, it starts with the next whole unit.
    const int unit = std::fmod(minutes, 60) == 0 && length->smallest() == TimeUnit::hour ? 60 : 1;
    const int from = on_the_clock(start - start % unit + unit);
    return Hours{from, on_the_clock(from + minutes)};
  }
  return read_range(words, [&](Words start, Words end) -> std::optional<Period> {
    std::optional<ClockTime> from = read_time(start, now), to = read_time(end, now);
    if (!from || !to) return std::nullopt;
    join_times(*from, *to);
    return Hours{from->minutes, to->minutes};
  });
}

}  // namespace reel::values
