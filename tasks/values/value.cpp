// Gives each span to its type's grammar, and writes what comes back in NLU++'s shapes.

#include <fmt/compile.h>
#include <reel/tasks/values/value.h>

#include <algorithm>
#include <set>

#include "data/json_tree.h"
#include "values/amounts.h"
#include "values/periods.h"
#include "values/times.h"

namespace reel {
namespace {

using namespace values;  // NOLINT(google-build-using-namespace): this file is its front

constexpr std::array<std::string_view, 7> kTypeNames = {
    "number", "date", "time", "date_period", "time_period", "money", "name"};

/// Fifteen digits leave out what 1.1 * 1000 gains in rounding.
std::string number_json(double number) { return fmt::format("{:.15g}", number + 0.0); }

std::string day_json(Day day) {
  const std::chrono::year_month_day date(day);
  return fmt::format(FMT_COMPILE(R"({{"day":{},"month":{},"year":{}}})"),
                     static_cast<unsigned>(date.day()), static_cast<unsigned>(date.month()),
                     static_cast<int>(date.year()));
}

std::string time_json(int minutes) {
  return fmt::format(FMT_COMPILE(R"({{"hour":{},"minute":{}}})"), minutes / 60, minutes % 60);
}

std::string money_json(const Money& money) {
  std::string code(money.currency);
  for (char& letter : code) letter = static_cast<char>(letter - 'a' + 'A');
  return fmt::format(R"({{"amount":{},"currency":"{}"}})", number_json(money.amount),
                     code.empty() ? "ambiguous" : code);
}

std::string period_json(const std::optional<Period>& period, std::string_view unit) {
  constexpr auto kEnds = R"({{"type":"absolute","from":{},"to":{}}})";
  if (!period) return "";
  if (const auto* length = std::get_if<Lasting>(&*period))
    return fmt::format(R"({{"type":"relative","{}":{}}})", unit, number_json(length->count));
  if (const auto* days = std::get_if<Days>(&*period))
    return fmt::format(kEnds, day_json(days->first), day_json(days->last));
  if (const auto* hours = std::get_if<Hours>(&*period))
    return fmt::format(kEnds, time_json(hours->from), time_json(hours->to));
  return R"({"type":"periodic"})";
}

/// What the word before a span says of it.
enum class Cue { none, since, until, between, and_also, leaving };

Cue cue_of(std::string_view before) {
  constexpr std::size_t kNear = 40;  // bytes
  if (const std::size_t space = before.find(' ', before.size() - std::min(kNear, before.size()));
      before.size() > kNear) {
    before = space == before.npos ? "" : before.substr(space);
  }
  const Phrase phrase(before);
  Words words = phrase.words();
  while (!words.empty() && (words.back().text == "the" || words.back().text == "on"))
    words = words.first(words.size() - 1);
  if (words.empty()) return Cue::none;
  const std::string_view word = words.back().text;
  constexpr auto kLeaving =
      std::to_array<std::string_view>({"leave", "leaving", "depart", "departing", "return",
                                       "returning", "back", "checkout", "out"});
  if (joins_range(words.back())) return Cue::until;
  if (std::ranges::contains(kLeaving, word)) return Cue::leaving;
  if (word == "since") return Cue::since;
  if (word == "between") return Cue::between;
  return word == "and" ? Cue::and_also : Cue::none;
}

/// A month stands for its first day, but "until May" for its last.
std::string date_json(const std::optional<Days>& days, bool is_end) {
  return days ? day_json(is_end ? days->last : days->first) : "";
}

/// The one part of the day that a sentence names, if it does.
std::optional<DayPart> part_of_day(std::string_view sentence) {
  const Phrase phrase(sentence);
  std::set<DayPart> parts;
  std::string_view previous;
  for (const Lexeme& word : phrase.words()) {
    if (word.text == "tonight") parts.insert(DayPart::evening);
    const bool is_time =
        word.text == "night" ? previous == "at" || previous == "tomorrow" : previous != "good";
    if (word.is(kPart) && is_time) parts.insert(static_cast<DayPart>(word.whole()));
    previous = word.text;
  }
  return parts.size() == 1 ? std::optional(*parts.begin()) : std::nullopt;
}

/// Also of "Friday at 10" and "tomorrow 5pm".
std::optional<DateParts> date_before_time(Words words, Moment now, const Conventions& conventions) {
  if (auto parts = parse_date(words, conventions)) return parts;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const bool is_marked =
        words[at].text == "at" || words.back().text == "am" || words.back().text == "pm";
    if (is_marked && read_time(words.subspan(at), now))
      return parse_date(words.first(at), conventions);
  }
  return std::nullopt;
}

/// What the rest of its sentence says of a mention.
struct Surroundings {
  Cue cue = Cue::none;
  std::optional<DayPart> part;
};

std::string read_alone(const Mention& mention, Surroundings around, Moment now,
                       const Conventions& conventions) {
  if (mention.type == ValueType::name) return json_string(mention.text);
  const Phrase phrase(mention.text);
  const Words words = phrase.words();
  const Day today = std::chrono::floor<std::chrono::days>(now);
  switch (mention.type) {
    case ValueType::number: return read_number(words).transform(number_json).value_or("");
    case ValueType::money: return read_money(words).transform(money_json).value_or("");
    case ValueType::time:
      return read_time(words, now, around.part)
          .transform([](ClockTime time) { return time_json(time.minutes); })
          .value_or("");
    case ValueType::date_period:
      return period_json(read_date_period(words, today, conventions), "days");
    case ValueType::time_period:
      return period_json(read_time_period(words, now),
                         conventions.minutes_as_days ? "days" : "minutes");
    default: break;
  }
  const std::optional<DateParts> parts = date_before_time(words, now, conventions);
  if (!parts) return "";
  const Cue cue = around.cue;
  const bool looks_back = conventions.context && cue == Cue::since;
  return date_json(
      days_of(*parts, today, looks_back ? Occurrence::previous : conventions.occurrence),
      cue == Cue::until);
}

bool is_range(const Mention& from, const Mention& to) {
  if (from.type != to.type || (to.type != ValueType::date && to.type != ValueType::time))
    return false;
  const Cue cue = cue_of(to.before);
  return cue == Cue::until || cue == Cue::leaving ||
         (cue == Cue::and_also && cue_of(from.before) == Cue::between);
}

std::optional<std::array<std::string, 2>> read_together(const Mention& from, const Mention& to,
                                                        std::optional<DayPart> part, Moment now,
                                                        const Conventions& conventions) {
  const Phrase start(from.text), end(to.text);
  if (from.type == ValueType::time) {
    std::optional<ClockTime> first = read_time(start.words(), now, part),
                             last = read_time(end.words(), now);
    if (!first || !last) return std::nullopt;
    join_times(*first, *last);
    return std::array{time_json(first->minutes), time_json(last->minutes)};
  }
  const auto first = parse_date(start.words(), conventions);
  const auto last = parse_date(end.words(), conventions);
  if (!first || !last) return std::nullopt;
  const auto days = days_of_range(*first, *last, std::chrono::floor<std::chrono::days>(now),
                                  conventions.occurrence);
  return std::array{date_json(days[0], false), date_json(days[1], true)};
}

}  // namespace

std::vector<std::string> value_type_names() { return {kTypeNames.begin(), kTypeNames.end()}; }

std::string_view name_of(ValueType type) { return kTypeNames[static_cast<std::size_t>(type)]; }

std::optional<ValueType> value_type_named(std::string_view name) {
  const auto* found = std::ranges::find(kTypeNames, name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<ValueType>(found - kTypeNames.begin());
}

std::string read_value(ValueType type, std::string_view text, Moment now,
                       const Conventions& conventions) {
  return read_alone({type, text, ""}, {}, now, conventions);
}

std::vector<std::string> read_values(std::string_view sentence, std::span<const Mention> mentions,
                                     Moment now, const Conventions& conventions) {
  const bool needs_part =
      conventions.context && std::ranges::contains(mentions, ValueType::time, &Mention::type);
  const std::optional<DayPart> part = needs_part ? part_of_day(sentence) : std::nullopt;
  std::vector<std::string> values;
  while (values.size() < mentions.size()) {
    const std::size_t i = values.size();
    const Mention& own = mentions[i];
    if (conventions.context && i + 1 < mentions.size() && is_range(own, mentions[i + 1])) {
      if (const auto both = read_together(own, mentions[i + 1], part, now, conventions)) {
        values.append_range(*both);
        continue;
      }
    }
    Surroundings around{.part = part};
    if (own.type == ValueType::date)
      around.cue = i > 0 && is_range(mentions[i - 1], own) ? Cue::until : cue_of(own.before);
    values.push_back(read_alone(own, around, now, conventions));
  }
  return values;
}

}  // namespace reel
