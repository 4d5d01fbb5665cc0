#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace reel {

/// A number that was to foretell an event, and whether the event came.
struct Forecast {
  double value;
  bool came;
};

/// For probabilities: in 15 bins of equal width, the gap between their mean and the share that
/// came, averaged over the forecasts.
double calibration_error(std::span<const Forecast> probabilities);

/// For a plot: in each of 10 bins that has 10 or more, their mean and the share that came.
std::vector<std::array<double, 2>> reliability(std::span<const Forecast> probabilities);

/// The share of margins that are positive just where the event came.
double accuracy_of_margins(std::span<const Forecast> margins);

/// Wilson's 95% interval for a share that was seen in `count` trials.
std::array<double, 2> wilson_interval(double share, double count);

inline double probability_of(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

/// Turns a classifier's margins into log odds.
struct Calibration {
  double scale = 1, shift = 0;

  /// The likeliest, by Platt's (1999) method.
  static Calibration fit(std::span<const Forecast> margins);

  double log_odds(double margin) const { return scale * margin + shift; }
};

}  // namespace reel
