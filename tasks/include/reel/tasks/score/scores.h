#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/score/calibration.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace reel {

/// What a model makes of a span that it is shown.
struct SpanReading {
  std::string label, canonical;
  bool is_typed = false;  ///< whether the model has a type for its slot
};

/// A model's answer to one example.
struct Answer {
  std::string intent;  ///< the best real one, even if it fell back
  std::vector<Span> spans;
  double confidence = 0;  ///< in the intent
  bool fell_back = false;
  std::optional<std::vector<std::string>> intents;  ///< from a model of several a text
  std::vector<double> span_confidences;             ///< one for each span, or none
  std::vector<SpanReading> readings;                ///< of the example's own spans, or none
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

struct Confusion {
  std::string gold, predicted;
  int count = 0;

  bool operator==(const Confusion&) const = default;
};

/// A wrong answer. Both sides are written as "intent [text](type)".
struct Mistake {
  std::string text, place, expected, predicted;
  double confidence = 0;  ///< in the surest of its wrong parts
};

/// Figures run from 0 to 1. One is absent when the model or the data lacks its side.
struct Scores {
  int examples = 0;
  std::optional<double> intent_accuracy;  ///< of the best real intent, on examples that have one
  /// Macro, over the labels that have gold examples; for several intents a text, micro.
  std::optional<double> intent_f1;
  std::optional<double> calibration_error;       ///< of the intents' confidences
  std::optional<double> fallback_rate;           ///< over all examples
  std::optional<double> accuracy_with_fallback;  ///< as intent_accuracy, but falling back is wrong
  std::optional<double> out_of_scope_recall;  ///< the share of kOutOfScope examples that fell back
  std::optional<double> slot_f1;              ///< micro, over spans that are the `same_slot`
  std::optional<double> slot_calibration_error;
  std::optional<double> sentence_accuracy;  ///< all that applies is right; needs slots
  std::optional<double> tag_accuracy;       ///< the BIO tag of each white-space word
  std::optional<double> value_accuracy;     ///< of the readings of the data's own spans
  std::optional<double> frame_f1;     ///< micro, over slots with their values, wherever they stand
  std::vector<LabelScore> intents;    ///< sorted by label
  std::vector<LabelScore> slots;      ///< sorted by label
  std::vector<Confusion> confusions;  ///< of single intents, the commonest first
  std::vector<Mistake> mistakes;      ///< the 50 most confident, worst first
  std::vector<Mistake> value_mistakes;  ///< the first 200 misread spans and wrong frames
  std::vector<Forecast> intent_forecasts, slot_forecasts;  ///< each confidence, and if it was right
};

struct Figure {
  std::string name;
  double value = 0;
};

/// The figures that are present, under the names of their fields.
std::vector<Figure> figures_of(const Scores& scores);
/// Those by which to choose among models: one for intents and one for slots, as apply.
std::vector<Figure> headline_of(const Scores& scores, bool multi_label);

/// They have the same ends, type, role and group.
bool same_slot(const Span& a, const Span& b);

/// What the model predicts.
struct Scored {
  bool intents = false;
  bool slots = false;
};

/// `answers[i]` answers `gold[i]`. An example without an intent, or untagged, is left out of that
/// side only.
Scores score(std::span<const Example> gold, std::span<const Answer> answers, Scored scored);

}  // namespace reel
