#pragma once

#include <reel/autograd/sequence.h>

namespace reel {

struct EmbeddingOptions {
  double deviation = 0.1;  ///< of the initial values
  /// Over the root of its size, a bag of random vectors is as long as one of them.
  Combine combine = Combine::root;
};

/// A learned vector for each id. kNone gives zeros. An optimiser updates only the rows that a step
/// used, so a step's cost hardly grows with the vocabulary.
class Embedding {
 public:
  Embedding(Context& context, Index count, Index width, const EmbeddingOptions& options = {});

  /// Ids of any shape, to that shape with one more axis.
  Var operator()(Tape& tape, const Tensor& ids) const;
  Sequence operator()(Tape& tape, const Ragged& ids) const;
  /// One vector for each bag, such as a word together with its character n-grams.
  Sequence operator()(Tape& tape, const RaggedBags& bags) const;
  /// The same for bags in no sequence. Bag i holds ids[starts[i]] up to ids[starts[i + 1]].
  Var operator()(Tape& tape, const Tensor& ids, const Tensor& starts) const;

  const Parameter& table() const { return table_; }
  Parameters parameters() const { return {{"table", table_}}; }

 private:
  Parameter table_;  // [count, width]
  Combine combine_;
};

}  // namespace reel
