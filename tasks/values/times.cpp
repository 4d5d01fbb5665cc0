#include "values/times.h"

namespace reel::values {
namespace {

struct TimeParts {
  std::optional<int> hour, minute;
  std::optional<int> past;  // the minutes of "ten past", or minus those of "ten to"
  std::optional<bool> pm;
  std::optional<bool> is_24_hour;  // 07:00 is on the 24-hour clock
  std::optional<DayPart> part;
  std::optional<double> from_now;  // minutes

  bool is_whole() const {
    return from_now ? !hour && !past && !pm && !part : hour && !(minute && past);
  }
};

using P = TimeParts&;
using C = const Captures&;

bool at_hour(P p, const Lexeme& hour) {
  if (hour.digits == 2 && hour.value < 10) p.is_24_hour = true;
  return set_once(p.hour, hour.whole());
}

/// "7 5" is no time, but "7 05" and "seven oh five" are.
bool at_minute(P p, const Lexeme& minute) {
  const bool is_spelt = minute.digits == 0 && (minute.value >= 10 || minute.text.empty());
  return (minute.digits == 2 || is_spelt) && set_once(p.minute, minute.whole());
}

/// 7.30, 730 or "nineteen hundred".
bool in_one_figure(P p, C c) {
  const Lexeme& all = c[0];
  const bool is_run = all.is(kWhole) && all.value >= (all.digits >= 3 ? 0 : 100);
  if (all.decimals != 2 && !is_run) return false;
  const auto figures = static_cast<int>(std::lround(std::min(all.value, 1e4) * (is_run ? 1 : 100)));
  if (all.digits == 4) p.is_24_hour = true;
  return set_once(p.hour, figures / 100) && set_once(p.minute, figures % 100);
}

template <int kSign>
bool off_the_hour(P p, C c) {
  return !p.hour && c[0].value > 0 && c[0].value < 60 && set_once(p.past, kSign * c[0].whole());
}

template <int kMinutes>
bool fixed_past(P p, C /*captures*/) {
  return !p.hour && set_once(p.past, kMinutes);
}

bool from_now(P p, double count, const Lexeme& unit) {
  const auto own = static_cast<TimeUnit>(unit.whole());
  return own <= TimeUnit::hour && set_once(p.from_now, count * (own == TimeUnit::hour ? 60 : 1));
}

Rules<TimeParts> time_rules() {
  return {
      {"right? now", [](P p, C) { return set_once(p.from_now, 0); }},
      {"in half an? hour", [](P p, C) { return set_once(p.from_now, 30); }},
      {"half an? hour ago", [](P p, C) { return set_once(p.from_now, -30); }},
      {"half an? hour from now", [](P p, C) { return set_once(p.from_now, 30); }},
      {"in a? quarter of an hour", [](P p, C) { return set_once(p.from_now, 15); }},
      {"in <count> hour and a half",
       [](P p, C c) { return set_once(p.from_now, 60 * c[0].value + 30); }},
      {"<count> hour and a half ago",
       [](P p, C c) { return set_once(p.from_now, -60 * c[0].value - 30); }},
      {"in <count> hours and? <whole> minutes?",
       [](P p, C c) { return set_once(p.from_now, 60 * c[0].value + c[1].value); }},
      {"in around? <count> of? <unit> '? s? time?",
       [](P p, C c) { return from_now(p, c[0].value, c[1]); }},
      {"<count> of? <unit> ago", [](P p, C c) { return from_now(p, -c[0].value, c[1]); }},
      {"<count> of? <unit> from now", [](P p, C c) { return from_now(p, c[0].value, c[1]); }},
      {"half past?", fixed_past<30>},
      {"a? quarter past|after", fixed_past<15>},
      {"a? quarter to|till|before|of", fixed_past<-15>},
      {"<whole> minutes? past|after", off_the_hour<1>},
      {"<whole> minutes? to|till|before", off_the_hour<-1>},
      {"<whole> : <whole> : <whole>",
       [](P p, C c) { return at_hour(p, c[0]) && at_minute(p, c[1]) && c[2].value < 60; }},
      {"<whole> :|h|-? <whole>", [](P p, C c) { return at_hour(p, c[0]) && at_minute(p, c[1]); }},
      {"<number> hours?", in_one_figure},
      {"<whole> <unit>",  // "18h", but not "2 hours"
       [](P p, C c) {
         return c[1].text == "hour" && !c[1].is_plural && c[0].value > 1 && at_hour(p, c[0]);
       }},
      {"<whole> o? '? clock|oclock?", [](P p, C c) { return at_hour(p, c[0]); }},
      {"twelve? noon",
       [](P p, C) { return (set_once(p.hour, 12) || p.hour == 12) && set_once(p.pm, true); }},
      {"twelve? midnight",
       [](P p, C) { return (set_once(p.hour, 12) || p.hour == 12) && set_once(p.pm, false); }},
      {"am", [](P p, C) { return set_once(p.pm, false); }},
      {"a .? m", [](P p, C) { return set_once(p.pm, false); }},
      {"pm", [](P p, C) { return set_once(p.pm, true); }},
      {"p .? m?", [](P p, C) { return set_once(p.pm, true); }},
      {"last? <part>",
       [](P p, C c) { return set_once(p.part, static_cast<DayPart>(c[0].whole())); }},
      {"tonight", [](P p, C) { return set_once(p.part, DayPart::night); }},
      {"o '? clock"},
      {"- ish"},
      {"at|in|the|this|around|oclock|today|tomorrow|yesterday|,|.|?|!"},
  };
}

/// On the 24-hour clock; nothing for "13 am".
std::optional<int> hour_of(const TimeParts& p, int hour) {
  if (hour > 12) {
    if (p.pm == false || (p.part == DayPart::morning && hour < 24)) return std::nullopt;
    return hour;
  }
  if (p.pm) return hour % 12 + (*p.pm ? 12 : 0);
  if (!p.part) return hour;
  switch (*p.part) {
    case DayPart::morning: return hour == 12 && p.past.value_or(0) < 0 ? 12 : hour % 12;
    case DayPart::afternoon: return hour % 12 + 12;
    case DayPart::evening: return hour % 12 == 0 ? 0 : hour + 12;
    case DayPart::night: return hour % 12 < 6 ? hour % 12 : hour + 12;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ClockTime> read_time(Words words, Moment now, std::optional<DayPart> part) {
  static const Rules<TimeParts> rules = time_rules();
  std::optional<TimeParts> p = parse(words, rules);
  if (!p || is_vague(words)) return std::nullopt;
  if (p->from_now)
    return ClockTime{on_the_clock(minutes_of_day(now) + std::round(*p->from_now)), false};
  const int said = p->hour.value_or(0), minute = p->minute.value_or(0);
  const auto is_open = [&] {
    return said >= 1 && said <= 12 && !p->pm && !p->part && !p->is_24_hour;
  };
  if (is_open()) p->part = part;
  const std::optional<int> hour = hour_of(*p, said);
  const int minutes = 60 * hour.value_or(0) + minute + p->past.value_or(0);
  if (!hour || minute > 59 || *hour > 24 || minutes > kMinutesADay + (*hour < 24 ? 60 : 0))
    return std::nullopt;
  return ClockTime{on_the_clock(minutes), is_open()};
}

void join_times(ClockTime& from, ClockTime& to) {
  if (on_the_clock(to.minutes - from.minutes) <= kMinutesADay / 2) return;
  ClockTime& open = to.is_open ? to : from;
  if (open.is_open) open.minutes = on_the_clock(open.minutes + kMinutesADay / 2.0);
}

}  // namespace reel::values
