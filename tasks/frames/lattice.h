#pragma once

// All the ways to give each filler of a frame at most one run of words. A state of the HMM is a
// position, the fillers that have been said, and the one that was said last. Only the likelier
// states are kept, as a frame of k fillers has 2^k sets of them.

#include "frames/hmm.h"

namespace reel::frames {

class Lattice {
 public:
  Lattice(const Hmm& hmm, const Utterance& utterance);

  /// By the forward-backward algorithm.
  Hmm::Counts expected_counts() const;
  /// By Viterbi's: each filler's run, if it has one.
  std::vector<std::optional<WordRun>> best_runs() const;

 private:
  static constexpr int kPlain = -1;  // in place of a filler or a candidate: a word of no slot

  /// A run that might say a filler.
  struct Candidate {
    int filler;
    WordRun run;
    double score;  // of its words
    double gain;   // about how much better the utterance does with it than with plain words there
  };
  struct State {
    std::uint64_t said;
    int last;
    double forward;
  };
  /// A plain word, a candidate or the end, after the filler `last`.
  struct Arc {
    int from, to, position, last, candidate;
    double score;
  };

  void add_candidates(int filler, std::span<const double> plain);
  void search();
  std::vector<int> likeliest(std::span<const int> states, int position) const;

  int length() const { return static_cast<int>(utterance_.words.size()); }
  // The symbols on either side of a position, and the score of going from one to the other.
  int before(int position, int last) const;
  int at(int position, int filler) const;
  double step(int position, int last, int filler) const;

  const Hmm& hmm_;
  const Utterance& utterance_;
  mutable std::unordered_map<Key, double> steps_;
  std::vector<Candidate> candidates_;
  std::vector<double> best_gains_;  // [words + 1, fillers] the most that each can still gain
  std::vector<State> states_;       // the first is the start, and the second the end
  std::vector<Arc> arcs_;           // each after all that lead to its state
};

}  // namespace reel::frames
