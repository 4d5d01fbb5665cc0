#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/text/vocabulary.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

struct RankedIntent {
  std::string name;
  double confidence = 0;
};

/// The likeliest intents, best first, given the probability of each.
std::vector<RankedIntent> rank_intents(const Vocabulary& intents,
                                       std::span<const float> probabilities, int most = 10);

/// Puts kOutOfScope first, with what confidence the best real intent leaves, and no less than that
/// has.
void fall_back(std::vector<RankedIntent>& ranking);

}  // namespace reel
