#pragma once

#include <reel/tasks/data/nbest.h>
#include <reel/tasks/trigram/model.h>

namespace reel {

/// Chooses among a recogniser's hypotheses by a weighted sum of its score and the model's.
class Rescorer {
 public:
  explicit Rescorer(TrigramModel model);

  /// Sets the weights to those that make the fewest word errors on these lists.
  void tune(std::span<const NbestList> lists, std::span<const std::string> references);

  /// For each list, the place of its best hypothesis.
  std::vector<std::size_t> choose(std::span<const NbestList> lists);

  /// Until they are tuned, they suit scores that are natural log probabilities.
  const std::vector<Figure>& weights() const { return weights_; }

 private:
  /// [hypotheses, weights], less those of the first hypothesis.
  std::vector<double> terms_of(const NbestList& list);

  TrigramModel model_;
  Context context_;
  NgramModel spelling_;  // of the known words, by their bytes, to judge the unknown ones
  std::vector<Figure> weights_;
};

}  // namespace reel
