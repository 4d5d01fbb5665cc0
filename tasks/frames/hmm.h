#pragma once

// How an utterance is thought to arise. A chain emits plain words and slots, each given the one
// before it and the intent. A slot then becomes a phrase, given its value.

#include "frames/soft_counts.h"
#include "frames/utterances.h"

namespace reel::frames {

/// What the chain emits: a word by its number, or one of these.
inline constexpr int kEdge = -2;  ///< the start or the end; kNone is a word that was never seen
constexpr int symbol_of(int slot) { return -3 - slot; }
constexpr int slot_of(int symbol) { return -3 - symbol; }

/// The most words in a phrase, unless it is literal.
inline constexpr int kLongestPhrase = 14;

class Hmm {
 public:
  using Counts = std::vector<SoftCounts::Count>;

  explicit Hmm(const Corpus& corpus);

  // All of these are logarithms of probabilities.

  double step(int intent, int from, int to) const;
  /// Of each run, as [words, kLongestPhrase] by its start and its length less one. Without a value,
  /// it is for any of the slot's.
  std::vector<double> phrases(std::span<const int> words, int slot, std::optional<int> value) const;

  // These append what seeing something, `weight` times, adds to the counts.

  static void count_step(int intent, int from, int to, double weight, Counts& counts);
  static void count_phrase(std::span<const int> words, int slot, int value, double weight,
                           Counts& counts);

  void add(const Counts& counts, double sign);

  /// Until this is set, a step does not depend on the one before.
  bool has_order = false;

 private:
  double frequency(int word) const { return word < 0 ? rarest_ : frequencies_[word]; }

  SoftCounts counts_;
  std::vector<double> frequencies_;  // the last backoff: by the root of each word's count
  double rarest_;
  int slots_;
};

}  // namespace reel::frames
