#pragma once

#include <reel/layers/dropout.h>
#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>

#include <vector>

namespace reel {

/// Gives each vector a mean of 0 and a variance of 1, and then a learned gain and bias.
class LayerNorm {
 public:
  LayerNorm(Context& context, Index width, double epsilon = 1e-5);

  /// Of x, or of x + residual.
  Var operator()(Var x, Var residual = {}) const;

  Parameters parameters() const { return {{"gain", gain_}, {"bias", bias_}}; }

 private:
  Parameter gain_, bias_;
  double epsilon_;
};

/// Each row becomes a mixture of its own sequence's values, weighted by softmax(q . k / sqrt(d)),
/// once for each head. A row of x holds all heads' queries, then their keys, then their values.
Sequence attention(const Sequence& x, Index heads);

struct TransformerOptions {
  Index tokens = 0;
  Index positions = 512;  ///< the most in a sequence
  Index width = 384;
  Index heads = 12;
  Index inner = 1536;  ///< the width between a block's two last Linear layers
  int layers = 6;
  double epsilon = 1e-12;
  double dropout = 0;
};

/// BERT's encoder (Devlin et al., 2019). Where a recurrent layer carries a state from word to word,
/// here each word looks at all the others at once, and knows its place only by a learned vector.
class Transformer {
 public:
  Transformer(Context& context, const TransformerOptions& options);

  /// `positions` are i32 [rows]: each row's place in its sequence.
  Sequence operator()(Tape& tape, const Ragged& ids, const Tensor& positions) const;
  /// The same in parts: what the first block reads, and what the blocks from `first` up to `end`
  /// make of what they are given.
  Sequence embed(Tape& tape, const Ragged& ids, const Tensor& positions) const;
  Sequence run(Sequence x, int first, int end) const;

  const TransformerOptions& options() const { return options_; }
  Parameters parameters() const;

 private:
  struct Block {
    Linear attention_in, attention_out;
    LayerNorm attention_norm;
    Linear widen, narrow;
    LayerNorm norm;
  };

  TransformerOptions options_;
  Embedding tokens_, positions_;
  LayerNorm norm_;
  Dropout dropout_;
  std::vector<Block> blocks_;
};

}  // namespace reel
