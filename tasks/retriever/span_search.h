#pragma once

#include <reel/kernels/types.h>
#include <reel/tasks/data/tags.h>

#include <span>

namespace reel {

/// The labelled spans among all the words that a retriever knows.
class SpanSearch {
 public:
  struct Known {
    TokenSpan span;  ///< counted over all the words
    int example;
  };

  struct Match {
    int first, last;  ///< of a text's words
    const Known* known;
    float lead;  ///< of its words' mean cosine with the span's, over that with words outside any
  };

  /// Explains a text word by word, by Viterbi's algorithm. Each word is either like some word
  /// outside any span, or in a stretch whose ends are like those of one known span.
  class Path {
   public:
    explicit Path(const SpanSearch& search) : search_(search), open_(search.known_.size()) {}

    /// The next word's cosine with each known word.
    void add(std::span<const float> cosines);
    /// In order, and without overlaps.
    std::vector<Match> matches() const;

   private:
    /// The best way to explain some words. The last stretch of them starts at `first`.
    struct Way {
      float score = -1e30F;
      int first = 0;
      const Known* known = nullptr;
    };

    const SpanSearch& search_;
    std::vector<Way> open_;            // for each known span: with a stretch like it still going on
    std::vector<Way> closed_ = {{0}};  // for each number of words
    std::vector<float> outside_ = {0};  // likewise: the score with no span at all
  };

  /// `spans` count from the example's own first word.
  void add(int example, Index words, std::span<const TokenSpan> spans);

  Index words() const { return words_; }
  const std::vector<Known>& known() const { return known_; }

 private:
  int words_ = 0;
  std::vector<Known> known_;
  std::vector<int> outside_;  // the words in no span
};

}  // namespace reel
