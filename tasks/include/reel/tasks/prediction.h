#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/intent/ranking.h>

#include <optional>
#include <string>
#include <vector>

namespace reel {

struct Entity {
  Span span;
  std::string value;      ///< the span's text, or what that is a synonym of
  double confidence = 0;  ///< that its ends and its label are right
};

/// What a word adds to the log odds that its sentence is real. The sentence's end is a last, empty
/// word.
struct Evidence {
  std::string word;
  int start = 0, end = 0;  ///< in code points
  double log_odds = 0;
};

struct Prediction {
  std::string text;
  std::vector<RankedIntent> ranking;  ///< best first; empty for a model without intents
  std::vector<Entity> entities;
  std::vector<Evidence> evidence;  ///< from a trigram model only
  /// From a model of several intents a text: those above its threshold, best first.
  std::optional<std::vector<RankedIntent>> intents;
};

}  // namespace reel
