#pragma once

#include <reel/autograd/sequence.h>

#include <functional>

namespace reel {

/// A linear-chain conditional random field. A path of tags scores the sum of its tags' emissions
/// and of learned scores for its first tag, each move and its last tag. Emissions are [rows, tags].
class Crf {
 public:
  /// Whether `to` may follow `from`. kNone stands for the start as `from`, and the end as `to`.
  using Rule = std::function<bool(int from, int to)>;

  /// A forbidden move has no probability and is never decoded. Tag 0 is the tag of last resort, as
  /// "O" is: it must be allowed to start, to end and to follow every tag.
  Crf(Context& context, int tags, const Rule& allowed = {});

  /// The negative log-likelihood of i32 `labels` [rows], summed over the sequences. One that is
  /// labelled kNone is left out.
  Var loss(const Sequence& emissions, const Tensor& labels) const;

  /// The best path of each sequence, by Viterbi's algorithm: i32 [rows].
  Ragged decode(const Sequence& emissions) const;

  /// The probability of each tag at each position, over all paths: [rows, tags].
  Ragged marginals(const Sequence& emissions) const;

  /// Both at once.
  struct Decoding {
    Ragged path, marginals;
  };
  Decoding decode_with_marginals(const Sequence& emissions) const;

  Parameters parameters() const { return {{"transitions", transitions_}}; }

 private:
  Parameter transitions_;  // [tags + 2, tags], as in kernels::Chain
  Tensor barriers_;        // the same shape: minus infinity where forbidden, and zero elsewhere
};

}  // namespace reel
