#include <reel/tasks/data/example.h>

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
    multi_label = multi_label || example.has_intent_set || example.intents.size() > 1;
  }
  return {{intents.begin(), intents.end()}, {types.begin(), types.end()}, multi_label};
}

void sort_examples(std::span<Example> examples) {
  std::ranges::sort(examples, {}, [](const Example& e) {
    return std::tie(e.text, e.intents, e.spans, e.tagged, e.has_intent_set);
  });
}

std::vector<std::string_view> texts_of(std::span<const Example> examples) {
  return {std::from_range, examples | std::views::transform(&Example::text)};
}

}  // namespace reel
