#pragma once

// What a sentence's 4-grams and pairs of content words look like beside a body of real text.

#include <cstdint>

#include "compare/sentence.h"

namespace reel {

/// How often each key came.
class KeyCounts {
 public:
  KeyCounts() = default;
  explicit KeyCounts(std::vector<std::uint64_t> keys);

  int operator[](std::uint64_t key) const;

 private:
  std::vector<std::uint64_t> keys_;  // sorted
  std::vector<int> counts_;
};

class FourgramStatistics {
 public:
  FourgramStatistics(std::span<const AnalysedSentence> text,
                     std::span<const AnalysedSentence> train);

  /// Of the skeleton's 4-grams: the share that the text lacks; the log ratio of their counts'
  /// likelihood in real and in fake sentences; and the least, greatest, median and mean count.
  std::vector<float> operator()(const AnalysedSentence& sentence) const;

 private:
  std::vector<double> counts_of(const AnalysedSentence& sentence) const;

  KeyCounts counts_;
  std::vector<double> log_ratios_;  // by a count's number of binary digits
};

class ContentStatistics {
 public:
  /// `is_stop_word` has a place for every word.
  ContentStatistics(std::span<const AnalysedSentence> text, std::vector<bool> is_stop_word);

  /// Of the pairs of content words that a trigram cannot span: their number, the share that the
  /// text lacks, and the least, greatest, median and mean of Yule's Q. Then the number of repeated
  /// content words, and the length of the longest repeated phrase.
  std::vector<float> operator()(const AnalysedSentence& sentence) const;

 private:
  std::vector<std::uint64_t> pairs_in(const WordIds& words) const;
  double association(std::uint64_t pair, double together) const;

  std::vector<bool> is_stop_word_;
  KeyCounts pairs_;
  std::vector<double> as_first_, as_second_;  // the pairs that each word is in
  double total_ = 0;
};

}  // namespace reel
