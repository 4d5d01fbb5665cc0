#include "score/value_scores.h"

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "slots/known_values.h"
#include "values/given.h"

namespace reel {
namespace {

constexpr std::size_t kMostValueMistakes = 200;

/// Where the data gives a canonical value, that decides. Else case and spacing do not count.
bool fills(const Span& said, const Span& wanted) {
  if (std::tie(said.label, said.role, said.group) !=
      std::tie(wanted.label, wanted.role, wanted.group))
    return false;
  const std::string value = given_value(wanted);
  if (!wanted.canonical.empty() || (!value.empty() && !said.canonical.empty()))
    return same_value(said.canonical, value);
  return spelling_of(tokenize(said.value, Splitting::words)) ==
         spelling_of(tokenize(wanted.value, Splitting::words));
}

std::string listed(std::span<const Span> frame) {
  std::string line;
  for (const Span& own : frame) {
    line += fmt::format("{}{}={}", line.empty() ? "" : " ", own.label,
                        own.canonical.empty() ? own.value : own.canonical);
  }
  return line.empty() ? "nothing" : line;
}

void score_frames(std::span<const Example> gold, std::span<const Answer> answers, Scores& scores) {
  std::map<std::string, LabelScore> slots;
  LabelScore all;
  for (const auto [example, answer] : std::views::zip(gold, answers)) {
    if (example.frame.empty() && !example.tagged) continue;
    std::vector<Span> missing = frame_of(example), extra;
    for (const Span& wanted : missing) ++slots[wanted.label].gold;
    for (const Span& said : answer.spans) {
      const auto found =
          std::ranges::find_if(missing, [&](const Span& own) { return fills(said, own); });
      ++slots[said.label].predicted;
      if (found == missing.end()) {
        extra.push_back(said);
        continue;
      }
      ++slots[said.label].right;
      missing.erase(found);
    }
    if (!example.frame.empty() && missing.size() + extra.size() > 0)
      scores.value_mistakes.push_back(
          {example.text, example.place, listed(missing), listed(extra)});
  }
  const bool takes_table = !scores.slot_f1;
  for (auto& [label, own] : slots) {
    own.label = label;
    all = {"", all.gold + own.gold, all.predicted + own.predicted, all.right + own.right};
    if (takes_table) scores.slots.push_back(own);
  }
  scores.frame_f1 = all.f1();
}

void score_readings(std::span<const Example> gold, std::span<const Answer> answers,
                    Scores& scores) {
  int count = 0, right = 0;
  for (const auto [example, answer] : std::views::zip(gold, answers)) {
    for (const auto [wanted, read] : std::views::zip(example.spans, answer.readings)) {
      const std::string value = given_value(wanted);
      if (wanted.canonical.empty() && (value.empty() || !read.is_typed)) continue;
      ++count;
      if (same_value(read.canonical, value)) {
        ++right;
        continue;
      }
      scores.value_mistakes.push_back(
          {fmt::format("[{}]({})", substring(example.text, wanted.start, wanted.end), wanted.label),
           example.place, value, read.canonical.empty() ? "nothing" : read.canonical});
    }
  }
  if (count > 0) scores.value_accuracy = static_cast<double>(right) / count;
}

}  // namespace

void score_values(std::span<const Example> gold, std::span<const Answer> answers, Scores& scores) {
  const auto gives_values = [](const Example& example) {
    return !example.frame.empty() || std::ranges::any_of(example.spans, [](const Span& span) {
      return !span.value.empty() || !span.canonical.empty();
    });
  };
  if (std::ranges::none_of(gold, gives_values) || are_undated(gold)) return;
  score_readings(gold, answers, scores);
  score_frames(gold, answers, scores);
  if (scores.value_mistakes.size() > kMostValueMistakes)
    scores.value_mistakes.resize(kMostValueMistakes);
}

}  // namespace reel
