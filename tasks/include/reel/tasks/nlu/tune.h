#pragma once

#include <reel/tasks/nlu/model.h>

namespace reel {

/// The settings that a search varies.
struct Candidate {
  std::string optimizer;
  double learning_rate = 0;
  int layers = 0, hidden = 0;
  double dropout = 0;

  Settings applied_to(Settings settings) const;
  /// As options of `reel train`.
  std::string options() const;

  bool operator==(const Candidate&) const = default;
};

struct Tuned {
  Model model;
  Candidate winner;
  double score, first_score;  ///< on dev, of the winner and of the settings that it was given
  int trials, dropped;
};

/// Searches for about `seconds`, and always finishes its first trial, which has `settings` as they
/// are. Without `dev` it judges on a fifth of the data, and then trains the winner on all of it.
Tuned tune(const Device& device, const Dataset& data, const std::vector<Example>& dev,
           Settings settings, double seconds, const ModelListener& listener = {});

}  // namespace reel
