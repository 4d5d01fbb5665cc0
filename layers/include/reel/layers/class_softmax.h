#pragma once

#include <reel/autograd/ops.h>

#include <span>

namespace reel {

/// A softmax over many words in two small steps: P(word) = P(its class) P(word | its class). The
/// probabilities are exact, and a label costs as much as the classes and the words of its own.
class ClassSoftmax {
 public:
  /// `vectors` is [words, width], with the words numbered class by class. It may be an Embedding's
  /// table, which then serves at both ends of a model.
  ClassSoftmax(Context& context, Parameter vectors, std::span<const int> class_sizes);

  /// Sets the biases so that training starts from these frequencies of the words, all above zero.
  void start_from(std::span<const double> frequencies) const;

  /// [rows] -log P(label), from x [rows, width] and i32 labels [rows]. A label of kNone gives 0.
  Var losses(Var x, const Tensor& labels) const;

  /// [words] log P of every word, from one x [width], as sampling needs. It records no gradient.
  Tensor log_probs(const Tensor& x) const;

  /// Without `vectors`, which belong to whoever made them.
  Parameters parameters() const;

 private:
  Parameter word_vectors_, word_bias_;    // [words, width], [words]
  Parameter class_weights_, class_bias_;  // [width, classes], [classes]
  Tensor class_of_, starts_;              // i32 [words], [classes + 1]
  Tensor members_, seats_;  // i32 [classes, largest] words or kNone; [words] their places in that
  Index largest_;
};

}  // namespace reel
