#include <fmt/format.h>
#include <reel/tasks/assess.h>

#include <algorithm>

#include "values/given.h"

namespace reel {
namespace {

void warn_of_unseen(std::string_view kind, const std::vector<LabelScore>& scores,
                    const std::vector<std::string>& known, const ReadOptions& reading) {
  std::vector<std::string> unseen;
  for (const LabelScore& score : scores) {
    if (score.gold > 0 && !std::ranges::contains(known, score.label)) unseen.push_back(score.label);
  }
  if (unseen.empty() || !reading.warn) return;
  reading.warn(fmt::format("{} that the model never saw count as errors: {}", kind,
                           fmt::join(unseen, ", ")));
}

}  // namespace

ReadOptions reading_for(const TextPredictor& model, ReadOptions reading) {
  reading.multi_label |= model.labels().multi_label;
  return reading;
}

void check_dated(std::span<const Example> examples, const ReadOptions& reading) {
  if (reading.warn && are_undated(examples)) {
    reading.warn(
        "the examples do not show when they were said, so values are not scored; --now sets that");
  }
}

Scores assess(TextPredictor& model, std::span<const Example> examples, const ReadOptions& reading) {
  check_dated(examples, reading);
  Scores scores = model.evaluate(examples);
  warn_of_unseen("intents", scores.intents, model.labels().intents, reading);
  warn_of_unseen("slot types", scores.slots, model.labels().slot_types, reading);
  return scores;
}

}  // namespace reel
