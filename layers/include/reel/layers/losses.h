#pragma once

#include <reel/autograd/ops.h>

namespace reel {

enum class Reduction { mean, sum, none };

struct CrossEntropyOptions {
  double smoothing = 0;  ///< the share of the target that is spread over all classes
  Reduction reduction = Reduction::mean;
};

/// Softmax and its negative log-likelihood, from scores [..., classes] and i32 labels [...].
/// A label of kNone adds nothing, and does not count towards the mean.
Var cross_entropy(Var scores, const Tensor& labels, const CrossEntropyOptions& options = {});

/// Sigmoid and its negative log-likelihood. Each score has a target from 0 to 1, in a tensor of the
/// same shape; scores [..., 1] also take targets [...]. A target of kNone is left out, as above.
Var binary_cross_entropy(Var scores, const Tensor& targets, Reduction reduction = Reduction::mean);

/// How many of the labels are not kNone.
Tensor count_labelled(const Tensor& labels);

}  // namespace reel
