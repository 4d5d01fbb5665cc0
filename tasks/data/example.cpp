#include <reel/tasks/data/example.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

namespace reel {

Labels labels_of(std::span<const Example> examples) {
  std::set<std::string> intents;
  std::set<std::string> types;
  bool multi_label = false;
  for (const Example& example : examples) {
    intents.insert(example.intents.begin(), example.intents.end());
    for (const Span& span : example.spans) types.insert(span.label);
    for (const Span& span : example.frame) types.insert(span.label);
    multi_label = multi_label || example.has_intent_set || example.intents.size() > 1;
  }
  return {{intents.begin(), intents.end()}, {types.begin(), types.end()}, multi_label};
}

std::vector<Span> frame_of(const Example& example) {
  std::vector<Span> frame = example.frame;
  for (Span span : example.spans) {
    if (span.value.empty()) span.value = substring(example.text, span.start, span.end);
    span.start = span.end = 0;
    frame.push_back(std::move(span));
  }
  return frame;
}

void sort_examples(std::span<Example> examples) {
  std::ranges::sort(examples, {}, [](const Example& e) {
    return std::tie(e.text, e.intents, e.spans, e.tagged, e.has_intent_set, e.frame, e.now);
  });
}

std::vector<std::string_view> texts_of(std::span<const Example> examples) {
  return {std::from_range, examples | std::views::transform(&Example::text)};
}

}  // namespace reel
