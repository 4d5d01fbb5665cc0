// Predictive exchange (Uszkoreit and Brants, 2008). Each word in turn moves to the class that makes
// the text likeliest under P(word | previous) = P(class | previous) P(word | class). With f(n) for
// n log n, that likelihood is the sum of f(count(previous, class)) less that of f(count(class)).

#include "lm/word_classes.h"

#include <reel/kernels/types.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace reel {
namespace {

constexpr int kRounds = 4;
constexpr int kLeastCount = 4;  // a rarer word has too few neighbours to be placed by
constexpr int kRareClassSize = 128;
constexpr int kMostClasses = 256;

double n_log_n(Index n) {
  return n > 0 ? static_cast<double>(n) * std::log(static_cast<double>(n)) : 0;
}

struct Neighbour {
  int word, count;
};

/// For each word, those that stand before it.
std::vector<std::vector<Neighbour>> neighbours_in(std::span<const WordIds> sentences, int words) {
  std::vector<std::vector<int>> before(words);
  for (const WordIds& sentence : sentences) {
    int previous = kSentenceStart;
    for (const int word : sentence) before[word].push_back(std::exchange(previous, word));
    before[kSentenceEnd].push_back(previous);
  }
  std::vector<std::vector<Neighbour>> neighbours(words);
  for (int word = 0; word < words; ++word) {
    std::ranges::sort(before[word]);
    for (const int previous : before[word]) {
      if (neighbours[word].empty() || neighbours[word].back().word != previous)
        neighbours[word].push_back({previous, 0});
      ++neighbours[word].back().count;
    }
  }
  return neighbours;
}

class Exchange {
 public:
  Exchange(std::span<const WordIds> sentences, std::span<const int> counts, int classes,
           int most_members)
      : counts_(counts),
        neighbours_(neighbours_in(sentences, static_cast<int>(counts.size()))),
        pairs_(counts.size() * classes),
        totals_(classes),
        members_(classes),
        most_members_(most_members),
        n_log_n_(std::ranges::max(counts) + 1) {
    for (Index n = 0; n < std::ssize(n_log_n_); ++n) n_log_n_[n] = n_log_n(n);
  }

  /// With a `sign` of -1, takes the word out.
  void put(int word, int in, int sign = 1) {
    for (const auto& [previous, count] : neighbours_[word])
      pairs_[previous * totals_.size() + in] += sign * count;
    totals_[in] += Index{sign} * counts_[word];
    members_[in] += sign;
  }

  /// Returns the word's new class.
  int move(int word, int from) {
    if (members_[from] == 1) return from;
    put(word, from, -1);
    std::vector<double> gains(totals_.size());
    for (std::size_t c = 0; c < gains.size(); ++c) {
      gains[c] = members_[c] < most_members_
                     ? n_log_n(totals_[c]) - n_log_n(totals_[c] + counts_[word])
                     : -HUGE_VAL;
    }
    for (const auto& [previous, count] : neighbours_[word]) {
      const int* pairs = &pairs_[previous * gains.size()];
      for (std::size_t c = 0; c < gains.size(); ++c)
        gains[c] += n_log_n_[pairs[c] + count] - n_log_n_[pairs[c]];
    }
    const auto best = static_cast<int>(std::ranges::max_element(gains) - gains.begin());
    put(word, best);
    return best;
  }

 private:
  std::span<const int> counts_;
  std::vector<std::vector<Neighbour>> neighbours_;
  std::vector<int> pairs_;  // [words, classes] how often the word stands before the class
  std::vector<Index> totals_;
  std::vector<int> members_;
  int most_members_;
  std::vector<double> n_log_n_;
};

}  // namespace

std::vector<int> count_words(std::span<const WordIds> sentences, int words) {
  std::vector<int> counts(words);
  for (const WordIds& sentence : sentences) {
    for (const int word : sentence) ++counts[word];
    ++counts[kSentenceEnd];
  }
  return counts;
}

std::vector<int> words_by_count(std::span<const int> counts) {
  std::vector<int> by_count(counts.size());
  std::ranges::iota(by_count, 0);
  std::ranges::stable_sort(by_count, std::greater(), [&](int word) { return counts[word]; });
  return by_count;
}

std::vector<int> find_word_classes(std::span<const WordIds> sentences, int words) {
  const std::vector<int> counts = count_words(sentences, words);
  const std::vector<int> by_count = words_by_count(counts);
  const auto common = static_cast<int>(
      std::ranges::count_if(counts, [](int count) { return count >= kLeastCount; }));
  const int classes = std::min({common, kMostClasses, static_cast<int>(2 * std::sqrt(common))});

  std::vector<int> class_of(words);
  Exchange exchange(sentences, counts, classes, 3 * common / std::max(classes, 1));
  for (int i = 0; i < common; ++i) exchange.put(by_count[i], class_of[by_count[i]] = i % classes);
  for (int round = 0; round < kRounds; ++round) {
    for (const int word : std::span(by_count).first(common))
      class_of[word] = exchange.move(word, class_of[word]);
  }
  // Rare words have classes of their own, which few steps of training touch.
  const int rare_size = std::max(kRareClassSize, (words - common) / kMostClasses);
  for (int i = common; i < words; ++i) class_of[by_count[i]] = classes + (i - common) / rare_size;
  return class_of;
}

}  // namespace reel
