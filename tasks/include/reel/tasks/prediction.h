#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/intent/ranking.h>

#include <string>
#include <vector>

namespace reel {

struct Entity {
  Span span;
  std::string value;      ///< the span's text
  double confidence = 0;  ///< the least of its tags' probabilities
};

struct Prediction {
  std::string text;
  std::vector<RankedIntent> ranking;  ///< best first; empty for a model without intents
  std::vector<Entity> entities;
};

}  // namespace reel
