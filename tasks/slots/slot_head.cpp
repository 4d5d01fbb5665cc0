#include "slots/slot_head.h"

#include <reel/layers/pooling.h>

#include "train/accuracy.h"

namespace reel {

SlotHead::SlotHead(Context& context, const TagSet& tags, const SlotHeadOptions& options)
    : radius_(options.radius),
      learns_transitions_(options.learns_transitions),
      mlp_(context, options.mlp),
      crf_(context, tags.size(), [&](int from, int to) { return tags.may_follow(from, to); }) {}

Sequence SlotHead::scores(const Sequence& words) const {
  return mlp_(radius_ > 0 ? window(words, radius_) : words);
}

Var SlotHead::loss(const Sequence& scores, const Tensor& labels) const {
  if (!learns_transitions_) return cross_entropy(scores.data, labels);
  return crf_.loss(scores, labels) /
         scores.data.tape().constant(maximum(count_labelled(labels), 1));
}

Accuracy SlotHead::accuracy(const Sequence& scores, const Tensor& labels) const {
  const Tensor tags =
      learns_transitions_ ? crf_.decode(scores).data : max(scores.data.value(), -1).index;
  return accuracy_of("tag_accuracy", tags, labels);
}

Parameters SlotHead::parameters() const {
  Parameters all = mlp_.parameters();
  if (learns_transitions_) append(all, "crf", crf_.parameters());
  return all;
}

}  // namespace reel
