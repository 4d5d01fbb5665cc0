#pragma once

// What an example says something about, even if that is "none".

#include <reel/tasks/data/example.h>
#include <reel/tasks/text/tokenizer.h>

namespace reel {

inline bool is_tagged(const Example& example) { return example.tagged || !example.spans.empty(); }

inline bool has_frame(const Example& example) { return !example.frame.empty(); }

/// In order, and joined by +.
std::string joined_intents(const Example& example);

/// Throws, naming its place, if it has too many.
std::vector<Token> tokens_of(const Example& example, Splitting splitting);

inline bool is_classified(const Example& example, bool multi_label) {
  return !example.intents.empty() || (multi_label && example.has_intent_set);
}

}  // namespace reel
