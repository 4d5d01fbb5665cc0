#pragma once

#include <reel/tasks/ngram/ngram_model.h>

#include "lm/sentences.h"

namespace reel {

/// What two models of real text say of a word, as they read in one direction.
struct Opinions {
  float lstm;
  NgramModel::Guess ngram;

  /// The log probability under both together.
  float mixed() const;
};

/// A real word tends to be likelier under the models of real text, and a fake one under the
/// trigram.
struct Testimony {
  static constexpr Index kClues = 19;

  Opinions forward, backward;
  NgramModel::Guess trigram;
  float unigram;
  bool is_end;
  bool is_heard;  ///< false for a word that the trigram cannot say, which is no evidence

  /// As a judge's input. The first is `is_heard`, and each is of the order of 1.
  std::array<float, kClues> clues() const;
};

struct Witnesses {
  NgramModel trigram;   ///< that makes the fakes
  NgramModel forward;   ///< longer, and from more text
  NgramModel backward;  ///< a trigram of that text's sentences in reverse
  LanguageModel lstm;

  bool can_hear(int word) const { return word != kUnknownWord && trigram.knows(word); }

  /// For each sentence, of each word and of the end.
  std::vector<std::vector<Testimony>> hear(Context& context,
                                           std::span<const WordIds> sentences) const;
};

}  // namespace reel
