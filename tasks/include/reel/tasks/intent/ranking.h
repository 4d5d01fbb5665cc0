#pragma once

#include <reel/tasks/text/vocabulary.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

/// Comes first in the ranking, before the real intents, for text that has no words.
inline constexpr std::string_view kFallbackIntent = "nlu_fallback";

struct RankedIntent {
  std::string name;
  double confidence = 0;
};

/// The ten likeliest intents, best first, given the probability of each.
std::vector<RankedIntent> rank_intents(const Vocabulary& intents,
                                       std::span<const float> probabilities);

/// Puts kFallbackIntent first.
void fall_back(std::vector<RankedIntent>& ranking);

}  // namespace reel
