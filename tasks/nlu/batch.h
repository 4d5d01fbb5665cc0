#pragma once

#include <reel/tensor/ragged.h>

#include <cstdint>
#include <span>

#include "nlu/sentences.h"

namespace reel {

/// Sentences on the device. What is not labelled is kNone.
struct Batch {
  RaggedBags words;
  Tensor tags;          ///< i32 [rows]
  Tensor intents;       ///< i32 [batch]; or with sets of them, i32 [batch, intents] of 0 and 1
  Tensor text_vectors;  ///< [batch, width] from a pretrained encoder, if there is one
  Tensor word_vectors;  ///< [rows, width] likewise, for a tagger
  /// [2] in a part of a batch that ranks share: its share of the labelled texts, and of the words
  Tensor shares;

  /// The same for batches of the same shapes.
  std::uint64_t key() const;
};

/// Packs and uploads batches. It keeps its buffers, so that once it is warm it allocates nothing.
class Batcher {
 public:
  Batch upload(Context& context, const Sentences& all, std::span<const int> chosen);

  /// The first half of that: lays the sentences out in rows.
  Layout arrange(Context& context, const Sentences& all, std::span<const int> chosen);

  /// Where the last batch's words went, and the word in each used row.
  const kernels::Packing& packing() const { return packer_.packing(); }
  std::span<const Word* const> words() const { return words_; }

 private:
  /// [rows, width] with zeros for a null pointer, and in rows past the last.
  Tensor put_vectors(Context& context, Index rows, Index width, auto&& vectors);

  Packer packer_;
  std::vector<float> floats_;
  std::vector<const Word*> words_;
  std::vector<int> lengths_, intents_, tags_, ids_, starts_;
};

/// Cuts the sentences, in order, into batches that are large enough to be fast and small enough to
/// stay in the cache. For prediction, where any batches give the same answers.
std::vector<std::vector<int>> batches_in_order(const Sentences& all);

}  // namespace reel
