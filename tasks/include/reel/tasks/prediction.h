#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/intent/ranking.h>

#include <optional>
#include <string>
#include <vector>

namespace reel {

struct Entity {
  Span span;              ///< with `canonical` set, if its slot has a type and it can be read
  std::string value;      ///< the span's text, or what that is a synonym of
  double confidence = 0;  ///< that its ends and its label are right
  std::string example;    ///< if asked of a retriever: the text whose span it is like
};

/// A labelled example that a text is like.
struct Precedent {
  std::string text;
  std::vector<std::string> intents;
  double similarity = 0;  ///< a cosine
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
  std::vector<Precedent> examples;  ///< if asked of a retriever; the nearest first
};

/// Sets a prediction's ranking from each intent's probability and, given a `threshold`, its several
/// intents. It falls back unless the text is `on_topic` and has an intent.
void rank(Prediction& prediction, const Vocabulary& intents, std::span<const float> probabilities,
          bool on_topic, std::optional<double> threshold);

}  // namespace reel
