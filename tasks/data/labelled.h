#pragma once

// What an example says something about, even if that is "none".

#include <reel/tasks/data/example.h>

namespace reel {

inline bool is_tagged(const Example& example) { return example.tagged || !example.spans.empty(); }

inline bool is_classified(const Example& example, bool multi_label) {
  return !example.intents.empty() || (multi_label && example.has_intent_set);
}

}  // namespace reel
