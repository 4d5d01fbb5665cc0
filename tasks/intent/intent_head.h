#pragma once

#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/pooling.h>

#include "train/accuracy.h"

namespace reel {

struct IntentHeadOptions {
  MlpOptions mlp;     ///< its output is the number of intents
  bool pools = true;  ///< reads the most that any word says of each feature, or else the last word
  /// For two intents, one output: the softmax of (0, s) is the sigmoid of s.
  bool sigmoid = false;
  bool multi_label = false;  ///< a sigmoid for each intent, in place of one softmax
  double smoothing = 0;
};

/// Many to one: a score for each intent.
class IntentHead {
 public:
  IntentHead(Context& context, const IntentHeadOptions& options)
      : mlp_(context, mlp_of(options)),
        sigmoid_(options.sigmoid),
        multi_label_(options.multi_label),
        pools_(options.pools),
        smoothing_(options.smoothing) {}

  /// [batch, intents]
  Var scores(const Sequence& words) const {
    return scores(pools_ ? max_pool(words) : words.last());
  }
  /// The same from a vector for each text.
  Var scores(Var texts) const {
    const Var outputs = mlp_(texts);
    return sigmoid_ ? concat({outputs * 0, outputs}, -1) : outputs;
  }

  Var loss(Var scores, const Tensor& labels) const {
    if (multi_label_)
      return binary_cross_entropy(scores, labels) * static_cast<double>(scores.size(-1));
    return cross_entropy(scores, labels, {.smoothing = smoothing_});
  }

  Tensor answers(Var scores) const {
    return multi_label_ ? greater(scores.value(), 0) : max(scores.value(), -1).index;
  }

  Accuracy accuracy(Var scores, const Tensor& labels) const {
    if (multi_label_) {
      const Tensor said = answers(scores) * greater(labels, kNone);
      const Tensor gold = greater(labels, 0);
      return {"intent_f1", 2 * sum(said * gold), sum(said + gold)};
    }
    return accuracy_of("intent_accuracy", answers(scores), labels);
  }

  Parameters parameters() const { return mlp_.parameters(); }

 private:
  static MlpOptions mlp_of(IntentHeadOptions options) {
    if (options.sigmoid) options.mlp.output = 1;
    return options.mlp;
  }

  Mlp mlp_;
  bool sigmoid_, multi_label_, pools_;
  double smoothing_;
};

}  // namespace reel
