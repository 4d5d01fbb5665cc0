#pragma once

#include <reel/tasks/data/corpus.h>

namespace reel {

/// A sentence, with all that the classic features are made from.
struct AnalysedSentence {
  WordIds words;
  bool is_real = false;
  std::vector<int> tags;      ///< parts of speech; empty without a tagger
  std::vector<int> skeleton;  ///< the stop words themselves, and the other words' tags
  // Each statistic has a mean of 0 and a deviation of 1 in training.
  std::vector<float> fourgrams, content, trigram_score;
};

}  // namespace reel
