#pragma once

#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>

#include "train/accuracy.h"

namespace reel {

/// Many to one: a score for each intent, from one vector for the sentence.
class IntentHead {
 public:
  IntentHead(Context& context, const MlpOptions& options, double smoothing)
      : mlp_(context, options), smoothing_(smoothing) {}

  /// [batch, input] to [batch, intents].
  Var scores(Var sentences) const { return mlp_(sentences); }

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
