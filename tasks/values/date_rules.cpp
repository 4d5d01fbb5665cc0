#include <cmath>

#include "values/dates.h"

namespace reel::values {
namespace {

using P = DateParts&;
using C = const Captures&;

constexpr int kThursday = 3, kSaturday = 5;

Stretch stretch(double count, const Lexeme& unit) {
  return {count, static_cast<TimeUnit>(unit.whole())};
}

template <int kDays>
bool today_plus(P p, C /*captures*/) {
  return set_once(p.moved, Stretch{kDays, TimeUnit::day});
}

template <int kMonth, int kDay, int kLasts = 1>
bool yearly(P p, C /*captures*/) {
  return set_once(p.month, kMonth) && set_once(p.day, kDay) && set_once(p.lasts, kLasts);
}

template <int kDays>
bool easter_plus(P p, C /*captures*/) {
  return set_once(p.from_easter, kDays);
}

bool in_year(P p, const Lexeme& year) {
  constexpr int kPivot = 50;
  if (year.digits == 2) return set_once(p.year, year.whole() + (year.value < kPivot ? 2000 : 1900));
  return year.value >= 1000 && set_once(p.year, year.whole());
}

bool on_day(P p, const Lexeme& day) { return day.digits <= 2 && set_once(p.day, day.whole()); }

bool in_quarter(P p, const Lexeme& quarter) {
  return set_once(p.month, 3 * quarter.whole() - 2) && set_once(p.months, 3);
}

bool in_figures(P p, C c) {
  if (c[0].digits == 4)
    return in_year(p, c[0]) && set_once(p.month, c[1].whole()) && on_day(p, c[2]);
  return set_once(p.figures, std::array{c[0].whole(), c[1].whole()}) && in_year(p, c[2]);
}

Rules<DateParts> relative_rules() {
  return {
      {"day after tomorrow", today_plus<2>},
      {"day before yesterday", today_plus<-2>},
      {"tomorrow", today_plus<1>},
      {"yesterday", today_plus<-1>},
      {"last night|evening", today_plus<-1>},
      {"right? today|now|tonight", today_plus<0>},
      {"this <part>", today_plus<0>},
      {"<count> of? <unit> ago|back today?",
       [](P p, C c) { return set_once(p.moved, stretch(-c[0].value, c[1])); }},
      {"in <count> of? <unit> '? s? time?",
       [](P p, C c) { return set_once(p.moved, stretch(c[0].value, c[1])); }},
      {"<count> of? <unit> before",
       [](P p, C c) { return set_once(p.after, stretch(-c[0].value, c[1])); }},
      {"<count> of? <unit> from|after?",
       [](P p, C c) { return !p.is_whole() && set_once(p.after, stretch(c[0].value, c[1])); }},
      {"<weekday> before last",
       [](P p, C c) {
         return set_once(p.weekday, c[0].whole()) && set_once(p.way, -1) &&
                set_once(p.after, Stretch{-1, TimeUnit::week});
       }},
      {"<unit> after next", [](P p, C c) { return set_once(p.within, stretch(2, c[0])); }},
      {"<unit> before last", [](P p, C c) { return set_once(p.within, stretch(-2, c[0])); }},
      {"day after", [](P p, C) { return set_once(p.after, Stretch{1, TimeUnit::day}); }},
      {"day before", [](P p, C) { return set_once(p.after, Stretch{-1, TimeUnit::day}); }},
      {"week of|commencing|starting", [](P p, C) { return set_once(p.whole_week, true); }},
      {"first day of", [](P p, C) { return set_once(p.edge, -1); }},
      {"last day of", [](P p, C) { return set_once(p.edge, 1); }},
      {"start of", [](P p, C) { return set_once(p.edge, -1); }},
      {"end of", [](P p, C) { return set_once(p.edge, 1); }},
      {"<ordinal> <weekday> of|in",
       [](P p, C c) { return set_once(p.nth, c[0].whole()) && set_once(p.weekday, c[1].whole()); }},
      {"last <weekday> of|in",
       [](P p, C c) { return set_once(p.nth, -1) && set_once(p.weekday, c[0].whole()); }},
      {"<shift> <unit>", [](P p, C c) { return set_once(p.within, stretch(c[0].value, c[1])); }},
      {"this? coming <unit>", [](P p, C c) { return set_once(p.within, stretch(1, c[0])); }},
      {"<shift> weekend",
       [](P p, C c) {
         return set_once(p.within, Stretch{c[0].value, TimeUnit::week}) &&
                set_once(p.weekday, kSaturday) && set_once(p.lasts, 2);
       }},
      {"weekend", [](P p, C) { return set_once(p.weekday, kSaturday) && set_once(p.lasts, 2); }},
      {"<weekday> after next",
       [](P p, C c) {
         return set_once(p.weekday, c[0].whole()) && set_once(p.within, Stretch{2, TimeUnit::week});
       }},
      {"<weekday> week",
       [](P p, C c) {
         return set_once(p.weekday, c[0].whole()) && set_once(p.after, Stretch{1, TimeUnit::week});
       }},
      {"this? coming", [](P p, C) { return set_once(p.way, 0); }},
      {"this last", [](P p, C) { return set_once(p.way, -1); }},
      {"<shift>", [](P p, C c) { return set_once(p.way, c[0].whole()); }},
      // "the 21st of the month", "the end of the year"
      {"<unit>",
       [](P p, C c) { return (p.day || p.edge || p.nth) && set_once(p.within, stretch(0, c[0])); }},
  };
}

/// The seasons are the northern ones, on NLU++'s days.
Rules<DateParts> named_rules() {
  return {
      {"christmas eve", yearly<12, 24>},
      {"christmas day?", yearly<12, 25>},
      {"boxing day", yearly<12, 26>},
      {"new year '? s? eve", yearly<12, 31>},
      {"new year '? s? day?", yearly<1, 1>},
      {"saint? .? valentine '? s? day?", yearly<2, 14>},
      {"saint .? patrick '? s? day?", yearly<3, 17>},
      {"independence day", yearly<7, 4>},
      {"halloween", yearly<10, 31>},
      {"thanksgiving day?",
       [](P p, C) {
         return set_once(p.month, 11) && set_once(p.nth, 4) && set_once(p.weekday, kThursday);
       }},
      {"good friday", easter_plus<-2>},
      {"easter monday", easter_plus<1>},
      {"easter sunday|day?", easter_plus<0>},
      {"q <whole>", [](P p, C c) { return in_quarter(p, c[0]); }},
      {"<ordinal> quarter", [](P p, C c) { return in_quarter(p, c[0]); }},
      {"spring", yearly<3, 20, 95>},
      {"summer", yearly<6, 21, 96>},
      {"autumn", yearly<9, 23, 91>},
      {"winter", yearly<12, 21, 91>},
  };
}

Rules<DateParts> calendar_rules() {
  return {
      {"<whole> /|-|. <whole> /|-|. <whole>", in_figures},
      {"<whole> /|- <whole>",
       [](P p, C c) {
         if (c[1].digits == 4) return set_once(p.month, c[0].whole()) && in_year(p, c[1]);
         return set_once(p.figures, std::array{c[0].whole(), c[1].whole()});
       }},
      {"<number> .",  // "15.03."
       [](P p, C c) {
         const int figures = static_cast<int>(std::lround(100 * std::min(c[0].value, 99.0)));
         return c[0].decimals == 2 && set_once(p.figures, std::array{figures / 100, figures % 100});
       }},
      {"<weekday>", [](P p, C c) { return set_once(p.weekday, c[0].whole()); }},
      {"<month>", [](P p, C c) { return set_once(p.month, c[0].whole()); }},
      {"' <whole>", [](P p, C c) { return in_year(p, c[0]); }},
      {"<ordinal> day", [](P p, C c) { return on_day(p, c[0]); }},
      {"<day>", [](P p, C c) { return on_day(p, c[0]); }},
      {"<whole> <whole>",  // "nineteen ninety two"
       [](P p, C c) {
         return c[0].digits == 0 && (c[0].value == 19 || c[0].value == 20) && c[1].value < 100 &&
                set_once(p.year, 100 * c[0].whole() + c[1].whole());
       }},
      {"<whole>",
       [](P p, C c) { return (c[0].digits != 2 || (p.day && p.month)) && in_year(p, c[0]); }},
      {"<part>", [](P p, C c) { return !c[0].is_plural && (!p.day || p.month); }},
      {"' s"},
      {"at night"},
      {"the|of|on|in|,|.|-|/|?|!"},
  };
}

Rules<DateParts> date_rules() {
  Rules<DateParts> rules = named_rules();
  rules.append_range(relative_rules());
  rules.append_range(calendar_rules());
  return rules;
}

}  // namespace

std::optional<DateParts> parse_date(Words words, const Conventions& conventions) {
  static const Rules<DateParts> rules = date_rules();
  if (is_vague(words)) return std::nullopt;
  std::optional<DateParts> parts = parse(words, rules, {.far_weekdays = conventions.far_weekdays});
  const bool day_first = conventions.day_first;
  if (!parts || !parts->figures) return parts;
  const auto [first, second] = *parts->figures;
  if (!set_once(parts->day, day_first ? first : second) ||
      !set_once(parts->month, day_first ? second : first))
    return std::nullopt;
  return parts;
}

}  // namespace reel::values
