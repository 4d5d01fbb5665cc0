#pragma once

#include <reel/kernels/types.h>
#include <reel/tasks/text/tokenizer.h>

#include <array>
#include <span>
#include <vector>

namespace reel {

struct Term {
  int id;
  float weight;
};

/// A text as a sparse vector, by TF-IDF. Its terms are its words' stems, pairs of stems and runs of
/// characters. Each is known by a hash, which is quicker to find than its text and smaller to
/// store.
class TermIndex {
 public:
  /// Each kind of term's share of a vector's squared length.
  static constexpr std::array<float, 4> kShares = {0.5F, 0.2F, 0.3F, 1.0F};

  TermIndex() = default;
  /// Throws unless the hashes rise, and each has a rarity.
  TermIndex(std::vector<int> hashes, std::vector<float> rarities);

  /// Keeps the `most` commonest terms.
  static TermIndex learn(std::span<const std::string_view> texts, Index most);

  /// If unknown terms count towards its length, an unfamiliar text gets a short vector.
  std::vector<Term> weigh(std::span<const Token> tokens, bool count_unknown) const;
  /// False for gibberish: no word of it, nor a third of any word, has been seen.
  bool recognises(std::span<const Token> tokens) const;

  Index size() const { return std::ssize(hashes_); }
  const std::vector<int>& hashes() const { return hashes_; }
  const std::vector<float>& rarities() const { return rarities_; }
  /// What an unknown term counts as, where it does.
  float rarest() const { return rarest_; }

 private:
  int find(int hash) const;

  std::vector<int> hashes_;
  std::vector<float> rarities_;  // inverse document frequencies
  float rarest_ = 1;
  int bits_ = 1;
  std::vector<int> buckets_ = {0, 0, 0};  // where the hashes with each top `bits_` start
};

}  // namespace reel
