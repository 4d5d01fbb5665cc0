// Finds each slot's type, and the conventions, from the values in the data.

#include <reel/kernels/error.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <ranges>

#include "slots/slot_values.h"
#include "values/given.h"

namespace reel {
namespace {

struct Sighting {
  std::string_view text;
  const Span* span;
};

bool has_plain_spelling(ValueType type) {
  return type == ValueType::number || type == ValueType::date || type == ValueType::time;
}

/// Whether the grammar can give such a value for that text. A number may also be a mere id.
bool suits(ValueType type, std::string_view text, const std::string& value) {
  std::optional<ValueType> shape = type_of_value(value);
  if (shape == ValueType::date_period && type == ValueType::time_period) shape = type;
  if (shape != type) return false;
  if (type == ValueType::number) return same_value(read_value(type, text, kLongAgo), value);
  // Dates are dates even in unknown words, or "tomorrow" would be remembered as one day.
  return shape == ValueType::date || !read_value(type, text, kLongAgo).empty();
}

/// The type that suits most of a slot's spans, if that is half of them.
std::optional<SlotValues::Typed> type_of(std::span<const Sighting> all) {
  const auto has = [&](std::string Span::* field) {
    return std::ranges::any_of(all, [&](Sighting own) { return !(own.span->*field).empty(); });
  };
  const bool has_canonical = has(&Span::canonical);
  if (!has_canonical && !has(&Span::value)) return std::nullopt;
  std::vector<std::size_t> suited(value_type_names().size());
  std::size_t judged = 0;
  bool sets_value = false;
  for (const auto& [text, span] : all) {
    const std::string value = span->canonical.empty() && span->value.empty() && !has_canonical
                                  ? json_of_plain(std::string(text))
                                  : given_value(*span);
    if (has_canonical && same_value(value, "")) continue;
    ++judged;
    sets_value = sets_value || !json_of_plain(span->value).empty();
    for (std::size_t i = 0; i < suited.size() && !value.empty(); ++i)
      suited[i] += suits(static_cast<ValueType>(i), text, value) ? 1 : 0;
  }
  const auto best = std::ranges::max_element(suited);
  if (*best == 0 || 2 * *best < judged) return std::nullopt;
  const auto type = static_cast<ValueType>(best - suited.begin());
  return SlotValues::Typed{type, sets_value && has_plain_spelling(type)};
}

/// Of all that the hints allow, the first that gives most of the data's values.
Conventions best_conventions(SlotValues trial, std::span<const Example> examples,
                             const Hints& hints) {
  const auto is_timed = [&](const Span& span) {
    const auto found = trial.types.find(span.label);
    return found != trial.types.end() && depends_on_now(found->second.type) &&
           !given_value(span).empty();
  };
  constexpr std::size_t kEnough = 2'000;
  std::vector<const Example*> timed;
  for (const Example& example : examples) {
    if (std::ranges::any_of(example.spans, is_timed)) timed.push_back(&example);
  }
  const Moment undated = moment_of(examples).value_or(kLongAgo);
  const auto count_right = [&] {
    int right = 0;
    for (const Example* example : timed | std::views::stride(timed.size() / kEnough + 1)) {
      std::vector<Span> read = example->spans;
      trial.resolve(example->text, read, example->now.value_or(undated));
      for (const auto [own, given] : std::views::zip(read, example->spans))
        right += is_timed(given) && same_value(own.canonical, given_value(given)) ? 1 : 0;
    }
    return right;
  };

  Conventions best{.day_first = hints.day_first.value_or(true)};
  int most = -1;
  constexpr std::array kOccurrences = {Occurrence::next, Occurrence::previous, Occurrence::nearest,
                                       Occurrence::this_year};
  constexpr std::array kYesNo = {true, false}, kNoYes = {false, true};
  for (const auto [occurrence, day_first, context, far_weekdays, as_days] :
       std::views::cartesian_product(kOccurrences, kYesNo, kYesNo, kNoYes, kNoYes)) {
    if (day_first != hints.day_first.value_or(day_first)) continue;
    trial.conventions = {occurrence, day_first, context, far_weekdays, as_days};
    if (const int right = count_right(); right > most) {
      most = right;
      best = trial.conventions;
    }
  }
  return best;
}

/// Whether the data's value for this span is worth keeping, as the grammar cannot find it.
bool needs_listing(std::optional<ValueType> type, Sighting own) {
  if (same_value(own.span->canonical, "")) return false;
  if (depends_on_now(type.value_or(type_of_value(own.span->canonical).value_or(ValueType::name))))
    return false;
  const std::string read = type ? read_value(*type, own.text, kLongAgo) : "";
  return read.empty() || (type == ValueType::name && !same_value(read, own.span->canonical));
}

}  // namespace

SlotValues SlotValues::learn(std::span<const Example> examples, const Hints& hints) {
  std::map<std::string, std::vector<Sighting>> slots;
  for (const Example& example : examples) {
    if (!example.frame.empty())
      throw Error("{}: has a frame; align_frames gives it spans", example.place);
    for (const Span& span : example.spans)
      slots[span.label].push_back({substring(example.text, span.start, span.end), &span});
  }
  SlotValues values{.synonyms = Synonyms::learn(examples, hints)};
  Hints listing;
  for (const auto& [slot, sightings] : slots) {
    std::optional<Typed> typed = type_of(sightings);
    const auto declared = hints.value_types.find(slot);
    if (declared != hints.value_types.end() && (!typed || typed->type != declared->second))
      typed = {declared->second};
    if (typed) values.types[slot] = *typed;
    // What "tomorrow" stood for in the data, it does not stand for now.
    if (typed && typed->sets_value && depends_on_now(typed->type))
      values.synonyms.values[slot] = Synonyms::learn({}, hints).values[slot];
    for (const Sighting own : sightings) {
      if (needs_listing(typed.transform([](Typed known) { return known.type; }), own))
        listing.synonyms.push_back({slot, std::string(own.text), own.span->canonical});
    }
  }
  values.conventions = best_conventions(values, examples, hints);
  values.listed = Synonyms::commonest(listing.synonyms);
  return values;
}

}  // namespace reel
