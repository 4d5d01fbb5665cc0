#pragma once

#include "encoder/vector_cache.h"
#include "nlu/decision.h"

namespace reel {

/// Examples that the network has not learned from, and its readings of them.
struct HeldOut {
  std::span<const Example> examples;
  std::vector<Reading> readings;
};

/// `train` is what the network had learned from when it read `held`, which may be empty. `all` is
/// what the linear model should learn from in the end, and starts with `train`.
Decision fit_decision(const Lexicon& lexicon, const Settings& settings,
                      std::span<const Example> train, const HeldOut& held,
                      std::span<const Example> all, const std::optional<VectorCache>& vectors);

}  // namespace reel
