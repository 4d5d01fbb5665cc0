#pragma once

// A language model of both ways, on whole sentences.

#include <reel/tasks/data/corpus.h>

#include "lm/language_model.h"

namespace reel {

/// Log probabilities of a sentence's words, and then of its end or, backwards, of its start.
/// kUnknownWord gets 0.
struct BothWays {
  std::vector<float> forward;   ///< given the words before
  std::vector<float> backward;  ///< given the words after
};

std::vector<BothWays> log_probs(const LanguageModel& model, Context& context,
                                std::span<const WordIds> sentences);

/// Each sentence's words, and one more for its end.
std::vector<int> steps_of(std::span<const WordIds> sentences);
/// The rows that each sentence takes in a batch: its words, and a mark at either end.
std::vector<int> rows_of(std::span<const WordIds> sentences);

/// For a packer that is arranged by `rows_of` these sentences.
LanguageModel::Batch upload_sentences(const LanguageModel& model, RowPacker& rows,
                                      const Layout& layout, std::span<const WordIds> sentences);

/// At `position` in a sentence, with the marks for its start and end beyond it.
inline int word_at(const WordIds& sentence, int position) {
  if (position < 0) return kSentenceStart;
  return position < std::ssize(sentence) ? sentence[position] : kSentenceEnd;
}

}  // namespace reel
