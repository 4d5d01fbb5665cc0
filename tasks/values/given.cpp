#include "values/given.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace reel {
namespace {

using nlohmann::json;
namespace chrono = std::chrono;

json parsed(const std::string& text) {
  const json value = text.empty() ? json() : json::parse(text, nullptr, false);
  const bool is_open = value == "ambiguous" || value == json{{"type", "ambiguous"}};
  return is_open || value.is_discarded() ? json() : value;
}

bool has_numbers(const json& value, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(
      keys, [&](const char* key) { return value.contains(key) && value[key].is_number(); });
}

bool is_date(const json& value) { return has_numbers(value, {"day", "month", "year"}); }
bool is_time(const json& value) { return has_numbers(value, {"hour", "minute"}); }

/// A date as its midnight, and a time as that of the clock's first day.
std::optional<Moment> as_moment(const std::string& value, ValueType type) {
  if (type_of_value(value) != type) return std::nullopt;
  return parse_moment((type == ValueType::time ? "1970-01-01T" : "") + plain_spelling(value));
}

/// The date, or the time of day, that most of the spans which are a fixed distance from now imply.
std::optional<Moment> implied(std::span<const Example> examples, ValueType type) {
  const bool is_day = type == ValueType::date;
  const Moment first = is_day ? chrono::local_days(chrono::year(2001) / 1 / 31) : Moment();
  const chrono::minutes step = is_day ? chrono::days(29) : chrono::minutes(1);
  std::map<Moment, int> votes;
  int voters = 0;
  for (const Example& example : examples) {
    for (const Span& span : example.now ? std::span<const Span>() : example.spans) {
      const std::optional<Moment> given = as_moment(given_value(span), type);
      if (!given) continue;
      const std::string_view text = substring(example.text, span.start, span.end);
      const auto early = as_moment(read_value(type, text, first), type);
      const auto late = as_moment(read_value(type, text, first + step), type);
      if (!early || !late || *late - *early != step) continue;
      const Moment now = *given - (*early - first);
      ++votes[!is_day && now < Moment() ? now + chrono::days(1) : now];
      ++voters;
    }
  }
  const auto most = std::ranges::find_if(votes, [&](auto own) { return 2 * own.second > voters; });
  return most != votes.end() ? std::optional(most->first) : std::nullopt;
}

}  // namespace

bool depends_on_now(ValueType type) {
  return type != ValueType::number && type != ValueType::money && type != ValueType::name;
}

std::optional<ValueType> type_of_value(const std::string& text) {
  const json value = parsed(text);
  if (value.is_number()) return ValueType::number;
  if (value.is_string()) return ValueType::name;
  if (is_date(value)) return ValueType::date;
  if (is_time(value)) return ValueType::time;
  if (has_numbers(value, {"amount"})) return ValueType::money;
  if (!value.contains("type")) return std::nullopt;
  const bool has_times =
      value.contains("minutes") || (value.contains("from") && is_time(value["from"]));
  return has_times ? ValueType::time_period : ValueType::date_period;
}

bool same_value(const std::string& a, const std::string& b) {
  return a == b || parsed(a) == parsed(b);
}

std::string plain_spelling(const std::string& text) {
  const json value = parsed(text);
  const auto field = [&](const char* key) { return value[key].get<double>(); };
  if (is_date(value))
    return fmt::format("{:04.0f}-{:02.0f}-{:02.0f}", field("year"), field("month"), field("day"));
  if (is_time(value)) return fmt::format("{:02.0f}:{:02.0f}", field("hour"), field("minute"));
  return value.is_number() ? text : "";
}

std::string json_of_plain(const std::string& spelling) {
  if (spelling.empty() || (spelling[0] != '-' && (spelling[0] < '0' || spelling[0] > '9')))
    return "";
  static const RE2 number(R"(-?(0|[1-9]\d{0,14})(\.\d+)?)"),
      date(R"(\d{4}-\d\d-\d\d([T ]00:00(:00(\.0+)?)?Z?)?)"), time(R"(\d?\d:\d\d(:00)?)");
  if (RE2::FullMatch(spelling, number)) return spelling;
  if (RE2::FullMatch(spelling, date))
    return read_value(ValueType::date, spelling.substr(0, 10), Moment());
  return RE2::FullMatch(spelling, time) ? read_value(ValueType::time, spelling, Moment()) : "";
}

std::string text_of_value(const std::string& text) {
  const json value = parsed(text);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string given_value(const Span& span) {
  return span.canonical.empty() ? json_of_plain(span.value) : span.canonical;
}

std::optional<Moment> moment_of(std::span<const Example> examples) {
  const std::optional<Moment> day = implied(examples, ValueType::date);
  if (!day) return std::nullopt;
  return *day + implied(examples, ValueType::time).value_or(Moment()).time_since_epoch();
}

bool are_undated(std::span<const Example> examples) {
  const auto needs_date = [](const Example& example) {
    return !example.now && std::ranges::any_of(frame_of(example), [&](const Span& slot) {
      const std::string value = given_value(slot);
      const std::string year = plain_spelling(value).substr(0, 4);
      return type_of_value(value) == ValueType::date && !example.text.contains(year);
    });
  };
  return std::ranges::any_of(examples, needs_date) && !moment_of(examples);
}

}  // namespace reel
