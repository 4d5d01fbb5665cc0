#pragma once

#include <reel/tasks/data/example.h>

#include <string>
#include <string_view>
#include <vector>

namespace reel {

/// The intent of text in which a model finds nothing to read.
inline constexpr std::string_view kFallbackIntent = "nlu_fallback";

struct RankedIntent {
  std::string name;
  double confidence = 0;
};

struct Entity {
  Span span;
  std::string value;      ///< the span's text
  double confidence = 0;  ///< the least of its tags' probabilities
};

struct Prediction {
  std::string text;
  std::vector<RankedIntent> ranking;  ///< the best ten, best first; empty without intents
  std::vector<Entity> entities;
};

}  // namespace reel
