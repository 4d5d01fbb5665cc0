#pragma once

#include <reel/tasks/data/example.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// A model's answer to one example.
struct Answer {
  std::string intent;
  std::vector<Span> spans;
  double confidence = 0;  ///< in the intent
};

/// Counts for one intent or one slot type. A ratio with nothing below the line is 0.
struct LabelScore {
  std::string label;
  int gold = 0;
  int predicted = 0;
  int right = 0;

  double precision() const;
  double recall() const;
  double f1() const;

  bool operator==(const LabelScore&) const = default;
};

/// Figures run from 0 to 1. One is absent when the model or the data lacks its side.
struct Scores {
  int examples = 0;
  std::optional<double> intent_accuracy;
  std::optional<double> intent_f1;          ///< macro, over the labels that have gold examples
  std::optional<double> calibration_error;  ///< of the intents' confidences
  std::optional<double> slot_f1;            ///< micro, over spans with exact offsets and label
  std::optional<double> sentence_accuracy;  ///< all that applies is right; needs slots
  std::optional<double> tag_accuracy;       ///< the BIO tag of each white-space word
  std::vector<LabelScore> intents;          ///< sorted by label
  std::vector<LabelScore> slots;            ///< sorted by label
};

struct Figure {
  std::string name;
  double value = 0;
};

/// The figures that are present, under the names of their fields.
std::vector<Figure> figures_of(const Scores& scores);

/// What the model predicts.
struct Scored {
  bool intents = false;
  bool slots = false;
};

/// `answers[i]` answers `gold[i]`. An example without an intent, or untagged, is left out of that
/// side only.
Scores score(std::span<const Example> gold, std::span<const Answer> answers, Scored scored);

}  // namespace reel
