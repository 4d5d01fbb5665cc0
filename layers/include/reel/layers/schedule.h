#pragma once

namespace reel {

/// How the learning rate changes over a run: up from zero, level, then down.
struct Schedule {
  enum class Decay { none, linear, cosine };

  Decay decay = Decay::none;
  double warm_until = 0;  ///< the share of the run over which it rises
  double decay_from = 0;  ///< the share of the run after which it falls
  double floor = 0;       ///< the share of the rate that is left at the end

  /// What to multiply the rate by, when `progress` (0 to 1) of the run is done.
  double factor(double progress) const;
};

}  // namespace reel
