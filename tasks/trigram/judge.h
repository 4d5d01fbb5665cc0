#pragma once

#include <reel/layers/embedding.h>
#include <reel/layers/linear.h>
#include <reel/layers/recurrent.h>

#include <numeric>

#include "train/row_packer.h"
#include "trigram/witnesses.h"

namespace reel {

/// Sentences as a judge gets them.
struct Hearing {
  std::vector<WordIds> sentences;
  std::vector<std::vector<Testimony>> testimony;  ///< of each sentence, if there are witnesses
};

struct JudgeOptions {
  int words = 0;  ///< with none, it reads the witnesses' clues in place of the words
  int embedding = 0;
  int hidden = 0;
  double dropout = 0;
};

/// A BiLSTM that gives each word, and the end, a piece of evidence. A sentence's margin, which is
/// positive for a real one, is their sum.
class Judge {
 public:
  struct Batch {
    Ragged input;  ///< i32 [rows] words, or [rows, clues]
    Tensor heard;  ///< [rows, 1] 0 for a word that is no evidence
  };

  Judge(Context& context, const JudgeOptions& options);

  /// For a packer that is arranged by `steps_of` the sentences.
  Batch upload(RowPacker& rows, const Layout& layout, const Hearing& hearing) const;
  /// [rows, 1]
  Sequence evidence(Tape& tape, const Batch& batch) const;

  /// For each sentence, of each word and of the end.
  std::vector<std::vector<float>> evidence(Context& context, const Hearing& hearing) const;

  const JudgeOptions& options() const { return options_; }
  Parameters parameters() const;

 private:
  JudgeOptions options_;
  std::optional<Embedding> embedding_;
  Lstm lstm_;
  Dropout dropout_;
  Linear output_;
};

inline double total_of(std::span<const float> evidence) {
  return std::accumulate(evidence.begin(), evidence.end(), 0.0);
}

}  // namespace reel
