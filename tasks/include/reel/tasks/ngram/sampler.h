#pragma once

#include <reel/tasks/ngram/ngram_model.h>

#include <optional>
#include <random>

namespace reel {

/// Draws words with exactly the probabilities of a model, which must outlive it.
class NgramSampler {
 public:
  explicit NgramSampler(const NgramModel& model);

  int next_word(const NgramModel::History& history, std::mt19937_64& random) const;

  /// A whole sentence, or none if it runs past `most_words`.
  std::optional<WordIds> sentence(int most_words, std::mt19937_64& random) const;

 private:
  int draw(const NgramModel::History& history, int level, std::mt19937_64& random) const;

  const NgramModel& model_;
  std::vector<std::vector<double>> sums_;  // of the probabilities, running within each context
};

}  // namespace reel
