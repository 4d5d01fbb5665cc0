#pragma once

#include <reel/layers/class_softmax.h>
#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/recurrent.h>
#include <reel/tasks/data/corpus.h>

#include "train/row_packer.h"

namespace reel {

struct LanguageModelOptions {
  int embedding = 128;
  int hidden = 256;  ///< in each direction
  double dropout = 0;
};

/// Log probabilities of a sentence's words, and then of its end or, backwards, of its start.
/// kUnknownWord gets 0.
struct BothWays {
  std::vector<float> forward;   ///< given the words before
  std::vector<float> backward;  ///< given the words after
};

/// Two language models in one BiLSTM: its forward half foresees the next word, and its backward
/// half the previous one. One table of word vectors is their input and their softmaxes' weights.
class LanguageModel {
 public:
  /// It has a row for each word and for the mark at either end. Words stand as their table rows.
  struct Batch {
    Ragged words;                  ///< i32 [rows]
    Tensor classes;                ///< i32 [rows]
    std::array<Tensor, 2> labels;  ///< i32 [rows] the next word, and the previous
  };

  /// `class_of` is what find_word_classes gives.
  LanguageModel(Context& context, std::vector<int> class_of, const LanguageModelOptions& options);

  /// Lets training start from these counts of the words.
  void start_from(std::span<const int> counts) const;

  /// The rows that each sentence takes in a batch.
  static std::vector<int> rows_of(std::span<const WordIds> sentences);
  /// For a packer that is arranged by `rows_of` these sentences.
  Batch upload(RowPacker& rows, const Layout& layout, std::span<const WordIds> sentences) const;
  /// [rows] -log P(label), forward and backward.
  std::array<Var, 2> losses(Tape& tape, const Batch& batch) const;

  std::vector<BothWays> log_probs(Context& context, std::span<const WordIds> sentences) const;

  const std::vector<int>& class_of() const { return class_of_; }
  const LanguageModelOptions& options() const { return options_; }
  Parameters parameters() const;

 private:
  struct Head {
    Linear projection;
    ClassSoftmax softmax;
  };

  Head make_head(Context& context) const;

  LanguageModelOptions options_;
  std::vector<int> class_of_, class_sizes_;
  std::vector<int> place_of_;  // each word's row of the table, where the words stand class by class
  Embedding words_, classes_;
  Lstm lstm_;
  Dropout dropout_;
  std::array<Head, 2> heads_;
};

/// Each sentence's words, and one more for its end.
std::vector<int> steps_of(std::span<const WordIds> sentences);

/// At `position` in a sentence, with the marks for its start and end beyond it.
inline int word_at(const WordIds& sentence, int position) {
  if (position < 0) return kSentenceStart;
  return position < std::ssize(sentence) ? sentence[position] : kSentenceEnd;
}

}  // namespace reel
