#pragma once

#include <span>
#include <vector>

namespace reel {

/// What the two models say of each intent for one text. Either may be empty.
struct Votes {
  std::vector<float> linear, network;
};

/// Votes on a text that neither model has learned from, and its right intents.
struct BlindVotes {
  Votes votes;
  std::vector<int> intents;
};

/// Turns votes into probabilities: a softmax, or for several intents a sigmoid each, of
/// linear * margin + network * score + shift.
struct Blend {
  double linear = 0, network = 1, shift = 0;

  /// The likeliest, drawn a little towards `prior`, which decides what the trials cannot.
  static Blend fit(std::span<const BlindVotes> trials, bool multi_label, const Blend& prior);

  std::vector<float> probabilities(const Votes& votes, bool multi_label) const;
};

}  // namespace reel
