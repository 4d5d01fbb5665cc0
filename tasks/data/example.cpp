#include <reel/tasks/data/example.h>

#include <set>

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

}  // namespace reel
