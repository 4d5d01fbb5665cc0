#pragma once

#include <reel/tasks/data/corpus.h>

#include <array>

namespace reel {

/// The n-grams of one length, as a level of a tree. Each stands under the n-gram that is all of it
/// but its last word, in the order of that word. Unigrams stand at their words' numbers.
struct NgramLevel {
  std::vector<int> words;        ///< the last word of each
  std::vector<float> log_probs;  ///< log10 P(last word | the others)
  // The top level has neither of these.
  std::vector<float> backoffs;  ///< log10 of the weight of the shorter context, for other words
  std::vector<int> children;    ///< [size + 1] where each one's extensions start in the next level
};

/// A back-off n-gram model: P(w | a b) is that of "a b w" if it is listed, and otherwise P(w | b)
/// times the back-off weight of "a b".
class NgramModel {
 public:
  static constexpr int kMostOrder = 8;
  static constexpr int kAbsent = -1;
  static constexpr float kNever = -99;  ///< as a log10, ARPA's zero

  /// The words so far: history[k] is the last k + 1 of them in level k, or kAbsent.
  using History = std::array<int, kMostOrder>;

  struct Guess {
    float log_prob;  ///< a natural logarithm
    int order;       ///< of the n-gram that gave it
  };

  /// Throws unless the levels make a tree.
  explicit NgramModel(std::vector<NgramLevel> levels);

  static void check_order(int order);
  int order() const { return static_cast<int>(levels_.size()); }
  const std::vector<NgramLevel>& levels() const { return levels_; }
  bool knows(int word) const;

  /// At the start of a sentence.
  static History start();
  /// The guess at `word`, which then joins the history. One that the model lacks is kUnknownWord.
  Guess advance(History& history, int word) const;
  /// The natural log probability of a word that it knows, with no context.
  float unigram_log_prob(int word) const;
  /// The natural log probability of a sentence with its end.
  double log_prob(std::span<const int> sentence) const;

 private:
  std::vector<NgramLevel> levels_;
};

/// The place in levels[level + 1] of n-gram `parent` of levels[level] with one more word, or
/// kAbsent.
int find_child(std::span<const NgramLevel> levels, int level, int parent, int word);

/// Interpolated modified Kneser-Ney (Chen and Goodman, 1998), with nothing pruned. The model knows
/// the sentences' words and kUnknownWord.
NgramModel estimate_kneser_ney(std::span<const WordIds> sentences, int order = 3);

}  // namespace reel
