#pragma once

// The level below which a text falls back.

#include <algorithm>
#include <cmath>
#include <vector>

namespace reel {

inline constexpr double kNoFloor = -1e9;
/// Texts with nothing in common, gibberish among them, seldom have a greater cosine.
inline constexpr float kLeastRelated = 0.3;

/// The level that all but `share` of on-topic texts reach, from those of some unseen ones.
inline double floor_below(std::vector<float> levels, double share) {
  if (share == 0 || levels.empty()) return kNoFloor;
  std::ranges::sort(levels);
  const double place = share * static_cast<double>(levels.size() + 1);
  if (place >= 1) return levels[std::min(static_cast<std::size_t>(place), levels.size()) - 1];
  // Too few to have met so low a one. Below the lowest, their share is taken to thin out evenly.
  constexpr double kTail = 0.1;
  return levels.front() + kTail * std::log(place);
}

/// For an encoder's cosines. Examples that were made from templates are far nearer to each other
/// than real text is to them.
inline double highest_cosine_floor(double share) {
  return share > 0.01 ? 0.45 + 5 * (share - 0.01) : 0.45;
}

}  // namespace reel
