#pragma once

#include <reel/tasks/nlu/settings.h>

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "nlu/lexicon.h"

namespace reel {

/// Varies the training sentences afresh for each epoch, so that a model learns to find a slot from
/// the words around it, and to cope with words that it has never seen.
class Augmenter {
 public:
  /// Keeps references to the lexicon and the sentences.
  /// The last `spares` of those are no sentences, but more values to swap in.
  Augmenter(const Lexicon& lexicon, const Sentences& originals, const Augmentation& options,
            Index spares = 0);

  const Sentences& vary(DataRandom& random);

 private:
  using Words = std::span<const Word>;

  /// The slot value, or else the one word, that `words` starts with.
  Words first_piece(Words words) const;
  Words another_value(int intent, int tag, DataRandom& random) const;
  void add_replies(DataRandom& random);
  Word perhaps_hidden(Word word, DataRandom& random) const;

  const TagSet& tags_;
  const Sentences& originals_;
  std::span<const Sentence> sentences_;
  Augmentation options_;
  std::map<std::pair<int, int>, std::vector<Words>> values_;  // by intent and first tag
  std::map<int, std::vector<Words>> spares_;                  // by first tag
  std::vector<Bag> final_marks_;
  Sentences varied_;
};

}  // namespace reel
