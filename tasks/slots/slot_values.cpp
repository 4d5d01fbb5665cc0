#include "slots/slot_values.h"

#include <reel/kernels/error.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "data/limits.h"
#include "values/given.h"

namespace reel {

using nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(Occurrence, {{Occurrence::next, "next"},
                                          {Occurrence::previous, "previous"},
                                          {Occurrence::nearest, "nearest"},
                                          {Occurrence::this_year, "this_year"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conventions, occurrence, day_first, context, far_weekdays,
                                   minutes_as_days)

void SlotValues::inherit(const SlotValues& earlier) {
  for (const auto& [slot, own] : earlier.synonyms.values) synonyms.values[slot].insert_range(own);
  for (const auto& [slot, own] : earlier.listed.values) listed.values[slot].insert_range(own);
  for (const auto& [slot, typed] : earlier.types) types[slot] = typed;
  if (std::ranges::any_of(earlier.types,
                          [](const auto& own) { return depends_on_now(own.second.type); }))
    conventions = earlier.conventions;
}

void SlotValues::resolve(std::string_view text, std::span<Span> spans, Moment now) const {
  std::vector<Mention> mentions;
  std::vector<Span*> typed;
  std::string_view rest = text;  // from the end of the span before
  int at = 0;
  for (Span& span : spans) {
    const std::string_view before = substring(rest, 0, span.start - at);
    const std::string_view own = substring(rest, span.start - at, span.end - at);
    rest.remove_prefix(before.size() + own.size());
    at = span.end;
    span.value = synonyms.find(span.label, own).value_or(own);
    span.canonical = listed.find(span.label, own).value_or("");
    if (const auto found = types.find(span.label); found != types.end() && span.canonical.empty()) {
      // So a synonym can teach the grammar a word: "payday" for "the 25th".
      mentions.push_back({found->second.type, span.value, before});
      typed.push_back(&span);
    }
  }
  std::vector<std::string> values = read_values(text, mentions, now, conventions);
  for (std::size_t i = 0; i < typed.size(); ++i) {
    Span& span = *typed[i];
    span.canonical = std::move(values[i]);
    const auto [type, sets_value] = types.at(span.label);
    const bool is_code = type == ValueType::number &&  // which keeps its leading zeros
                         span.value.find_first_not_of("0123456789") == std::string::npos;
    if (sets_value && !span.canonical.empty() && !is_code)
      span.value = plain_spelling(span.canonical);
  }
}

std::string SlotValues::describe() const {
  std::string text;
  bool has_dates = false;
  for (const auto& [slot, typed] : types) {
    text +=
        fmt::format("{} {}={}", text.empty() ? "reading values:" : "", slot, name_of(typed.type));
    has_dates = has_dates || typed.type == ValueType::date || typed.type == ValueType::date_period;
  }
  if (!has_dates) return text;
  constexpr std::array kWhich = {"the next one", "the previous one", "the nearest one",
                                 "this year's"};
  return text + fmt::format("; 3/4 is {}, and a date with no year {}",
                            conventions.day_first ? "3 April" : "March 4",
                            kWhich[static_cast<std::size_t>(conventions.occurrence)]);
}

std::string SlotValues::to_json() const {
  json slots = json::object();
  for (const auto& [slot, typed] : types) {
    slots[slot] = {{"type", name_of(typed.type)}, {"sets_value", typed.sets_value}};
  }
  return json{{"synonyms", synonyms.values},
              {"types", slots},
              {"conventions", conventions},
              {"listed", listed.values}}
      .dump();
}

SlotValues SlotValues::from_json(const std::string& text) {
  const json fields = json::parse(text);
  SlotValues values{.synonyms = {fields.at("synonyms")},
                    .conventions = fields.at("conventions"),
                    .listed = {fields.at("listed")}};
  for (const auto& [slot, typed] : fields.at("types").items()) {
    const auto type = value_type_named(typed.at("type").get<std::string>());
    if (!type) throw Error("it has a type of value that this reel does not know");
    values.types[slot] = {*type, typed.at("sets_value")};
  }
  // These are written into predictions as they are.
  const auto limit_depth = [](int depth, auto /*event*/, auto& /*value*/) {
    if (depth > kMaxNesting) throw Error("it has a value that is nested too deep");
    return true;
  };
  for (auto& [slot, own] : values.listed.values) {
    for (auto& [spelling, value] : own)
      value = nlohmann::ordered_json::parse(value, limit_depth).dump();
  }
  return values;
}

}  // namespace reel
