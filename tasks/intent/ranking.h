#pragma once

#include <reel/tasks/nlu/prediction.h>
#include <reel/tasks/text/vocabulary.h>

#include <span>

namespace reel {

/// The likeliest intents, best first, given the probability of each.
std::vector<RankedIntent> rank_intents(const Vocabulary& intents,
                                       std::span<const float> probabilities);

}  // namespace reel
