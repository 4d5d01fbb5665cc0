#pragma once

#include <reel/layers/class_softmax.h>
#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/recurrent.h>

#include "train/row_packer.h"

namespace reel {

struct LanguageModelOptions {
  int embedding = 128;
  int hidden = 256;  ///< in each direction
  int layers = 1;
  Cell cell = Cell::lstm;
  bool both_ways = false;  ///< also foresee each word from those after it
  double dropout = 0, recurrent_dropout = 0;

  /// Throws if a size is outside its limits.
  void check() const;
};

/// A recurrent layer that foresees the next word, where a word is any symbol. Going both ways, it
/// is two models in one: its backward half foresees the previous word. One table of word vectors is
/// its input and its softmaxes' weights.
class LanguageModel {
 public:
  /// Words stand as their table rows.
  struct Batch {
    Ragged words;                  ///< i32 [rows]
    Tensor classes;                ///< i32 [rows]
    std::array<Tensor, 2> labels;  ///< i32 [rows] the next word and, both ways, the previous
  };

  /// `class_of` is what find_word_classes gives.
  LanguageModel(Context& context, std::vector<int> class_of, const LanguageModelOptions& options);

  /// Lets training start from these counts of the words.
  void start_from(std::span<const int> counts) const;

  /// `word(example, row, shift)` is the word or kNone that a row reads, for a shift of 0, or that
  /// it should foresee, for 1 and -1.
  template <class F>
  Batch upload(RowPacker& rows, const Layout& layout, const F& word) const {
    const auto look_up = [&](const std::vector<int>& table, int shift) {
      return rows.ids([&](int example, int row) {
        const int found = word(example, row, shift);
        return found == kNone ? kNone : table[found];
      });
    };
    return {{look_up(place_of_, 0), layout},
            look_up(class_of_, 0),
            {look_up(place_of_, 1), options_.both_ways ? look_up(place_of_, -1) : Tensor()}};
  }

  /// One sequence, in which only the last row has a label.
  Batch upload(Context& context, std::span<const int> ids, int label = kNone) const;

  RecurrentResult read(Tape& tape, const Batch& batch, const State& initial = {}) const;
  /// [rows] -log P(label) for each way, from what `read` gave.
  std::array<Var, 2> losses(const Sequence& states, const Batch& batch) const;
  /// [words] log P of each word, to follow the first of the sequences that `read` gave.
  std::vector<float> next_log_probs(const Sequence& states) const;

  const Recurrent& recurrent() const { return recurrent_; }
  const std::vector<int>& class_of() const { return class_of_; }
  const std::vector<int>& place_of() const { return place_of_; }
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
  Recurrent recurrent_;
  Dropout dropout_;
  std::vector<Head> heads_;  // for each way
};

}  // namespace reel
