#pragma once

// Examples as the numbers that the aligner works on.

#include <reel/tasks/data/example.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/vocabulary.h>

namespace reel::frames {

/// Of words; `end` is exclusive.
struct WordRun {
  int start, end;

  auto operator<=>(const WordRun&) const = default;
};

/// One slot of a frame, with its value.
struct Filler {
  int slot, value;
  /// Where the text spells the value, the grammar reads it, or the example's own span puts it.
  std::vector<WordRun> literal;
  /// Failing those, a log prior for each word that it is part of the value. Without this either,
  /// the value goes unsaid, as a default does.
  std::vector<float> affinity;
};

struct Utterance {
  int intent;
  std::vector<int> words;
  std::vector<float> cuts;  ///< [words + 1] a log prior that a span starts or ends before each
  std::vector<Filler> fillers;
};

struct Corpus {
  /// In the examples' order. The fillers are in the order of `frame_of`.
  explicit Corpus(std::span<const Example> examples);

  /// Without fillers or an intent. A word that the corpus lacks is kNone.
  Utterance utterance_of(std::span<const Token> tokens) const;

  Vocabulary intents, words, slots, values;
  std::vector<Utterance> utterances;
};

/// Where the tokens spell the slot's value, or where the grammar reads them as that value.
std::vector<WordRun> find_literal(const Span& slot, std::span<const Token> tokens,
                                  std::optional<Moment> now);

/// Sets the fillers' affinities.
void weigh_words(Corpus& corpus);
/// Makes it dear to part two words that seldom come apart, as "new" and "york".
void weigh_cuts(Corpus& corpus);

}  // namespace reel::frames
