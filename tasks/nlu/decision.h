#pragma once

#include <reel/tasks/score/calibration.h>

#include "intent/blend.h"
#include "intent/centres.h"
#include "intent/floor.h"
#include "intent/linear_intents.h"
#include "nlu/decoder.h"

namespace reel {

/// All that comes after the network: the linear model's vote, calibration, and falling back.
struct Decision {
  std::optional<LinearIntents> linear;
  Blend blend;
  Centres centres;  ///< with a pretrained encoder
  /// A text falls back if the topic level of its best intent is below this or, without centres, its
  /// best margin.
  double floor = kNoFloor;
  double threshold = 0.4;  ///< for each of several intents
  Calibration slots;       ///< of the log odds of a span's least likely tag
  double least_span = 0;   ///< the confidence below which a span is left out

  /// `tokens` are the lexicon's.
  Prediction predict(const Lexicon& lexicon, std::string_view text, std::span<const Token> tokens,
                     Reading reading) const;
};

inline constexpr float kMarginInLevel = 0.15F;
inline constexpr double kOddsEdge = 1e-4;  ///< nearer to 1, fp32's rounding would show

/// How near a text is to each intent, by its cosines with their centres and its margins.
std::vector<float> topic_levels(std::vector<float> cosines, std::span<const float> margins);

/// The log odds of a probability, kept finite.
double bounded_log_odds(double probability);

}  // namespace reel
