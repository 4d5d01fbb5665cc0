#include "score/label_filter.h"

#include <algorithm>

namespace reel {

Labels common_labels(const Labels& a, const Labels& b) {
  const auto common = [](std::vector<std::string> names, const std::vector<std::string>& others) {
    std::erase_if(names,
                  [&](const std::string& name) { return !std::ranges::contains(others, name); });
    return names;
  };
  return {common(a.intents, b.intents), common(a.slot_types, b.slot_types)};
}

LabelFilter::LabelFilter(const Labels& kept)
    : intents_(kept.intents.begin(), kept.intents.end()),
      types_(kept.slot_types.begin(), kept.slot_types.end()) {
  intents_.emplace(kOutOfScope);
}

void LabelFilter::apply(Example& example) const {
  keep(example.intents);
  std::erase_if(example.frame, [&](const Span& span) { return !types_.contains(span.label); });
  std::erase_if(example.spans, [&](const Span& span) { return !types_.contains(span.label); });
}

void LabelFilter::apply(Answer& answer) const {
  if (answer.intents) keep(*answer.intents);
  if (!intents_.contains(answer.intent)) answer.intent.clear();
  answer.span_confidences.clear();
  std::erase_if(answer.readings,
                [&](const SpanReading& own) { return !types_.contains(own.label); });
  std::erase_if(answer.spans, [&](const Span& span) { return !types_.contains(span.label); });
}

void LabelFilter::keep(std::vector<std::string>& intents) const {
  std::erase_if(intents, [&](const std::string& name) { return !intents_.contains(name); });
}

}  // namespace reel
