#pragma once

#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/pooling.h>

#include "train/accuracy.h"

namespace reel {

/// Many to one: a score for each intent, from the most that any word says of each feature.
class IntentHead {
 public:
  IntentHead(Context& context, const MlpOptions& options, double smoothing)
      : mlp_(context, options), smoothing_(smoothing) {}

  /// [batch, intents]
  Var scores(const Sequence& words) const { return mlp_(max_pool(words)); }

  Var loss(Var scores, const Tensor& labels) const {
    return cross_entropy(scores, labels, {.smoothing = smoothing_});
  }

  static Accuracy accuracy(Var scores, const Tensor& labels) {
    return accuracy_of("intent_accuracy", max(scores.value(), -1).index, labels);
  }

  Parameters parameters() const { return mlp_.parameters(); }

 private:
  Mlp mlp_;
  double smoothing_;
};

}  // namespace reel
