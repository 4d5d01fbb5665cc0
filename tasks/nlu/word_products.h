#pragma once

#include <reel/layers/embedding.h>
#include <reel/layers/recurrent.h>
#include <reel/tasks/text/vocabulary.h>

#include "nlu/sentences.h"

namespace reel {

/// Remembers x U for the words that a predictor has met. x depends on nothing but the word's
/// features, and U is about half of a recurrent layer's work and of its weights.
///
/// It keeps the first words to come, which are mostly the common ones, up to a fixed size. An
/// unknown word with a spelling of its own is not kept, as there is no end to those.
class WordProducts {
 public:
  /// Keeps references to all three. The layers are frozen.
  /// The memory is touched only as it fills.
  WordProducts(Context& context, const Embedding& embedding, const Recurrent& encoder,
               Index most_bytes)
      : context_(context),
        embedding_(embedding),
        encoder_(encoder),
        room_(most_bytes /
              (encoder.directions() * encoder.u_width() * size_of(context.device().real()))) {}

  Index words_kept() const { return kept_.size(); }

  /// For a batch with this layout, whose rows hold these words. It lasts until the next call.
  InputProducts find(Tape& tape, const Layout& layout, const Sentences& all,
                     std::span<const Word* const> words);

 private:
  /// x U for the words in `ids_` and `starts_`.
  std::array<Tensor, 2> multiply(Tape& tape) const;
  void add(const Sentences& all, const Word& word);

  Context& context_;
  const Embedding& embedding_;
  const Recurrent& encoder_;
  Index room_;                    // for kept words
  Vocabulary kept_;               // each row's features, as bytes
  bool interrupted_ = false;      // by an exception
  std::array<Tensor, 2> tables_;  // [rows, U's width] the kept words, then this batch's others
  std::vector<int> places_, ids_, starts_;
};

}  // namespace reel
