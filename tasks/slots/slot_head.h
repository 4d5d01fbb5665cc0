#pragma once

#include <reel/layers/crf.h>
#include <reel/layers/mlp.h>
#include <reel/tasks/train/task.h>

#include "slots/tag_set.h"

namespace reel {

struct SlotHeadOptions {
  MlpOptions mlp;    ///< from a word's window to its tags
  Index radius = 0;  ///< of the window
  /// Without it, each tag is a softmax of its own. Decoding keeps to the BIO rules either way.
  bool learns_transitions = true;
};

/// Many to many: a score for each tag at each word.
class SlotHead {
 public:
  SlotHead(Context& context, const TagSet& tags, const SlotHeadOptions& options);

  Sequence scores(const Sequence& words) const;
  /// For each labelled word.
  Var loss(const Sequence& scores, const Tensor& labels) const;
  Accuracy accuracy(const Sequence& scores, const Tensor& labels) const;

  bool learns_transitions() const { return learns_transitions_; }
  const Crf& crf() const { return crf_; }
  Parameters parameters() const;

 private:
  Index radius_;
  bool learns_transitions_;
  Mlp mlp_;
  Crf crf_;
};

}  // namespace reel
