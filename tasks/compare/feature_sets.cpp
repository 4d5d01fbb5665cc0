#include "compare/feature_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace reel {
namespace {

/// Keeps the kinds of feature apart when they are combined.
enum Family : std::uint64_t {
  item = 1,
  item_pair,
  sequence,
  fourgram_statistic,
  content_statistic
};

std::uint64_t feature_key(Family family, std::uint64_t rest) { return family << 56 ^ rest; }

enum class Weighting { counts, frequency, binary };

/// Each distinct item with its weight.
std::vector<std::pair<std::uint64_t, float>> bag_of(std::vector<int> items, Weighting weighting) {
  std::ranges::sort(items);
  const float each = weighting == Weighting::frequency ? 1 / static_cast<float>(items.size()) : 1;
  std::vector<std::pair<std::uint64_t, float>> bag;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == 0 || items[i] != items[i - 1]) {
      bag.emplace_back(items[i], each);
    } else if (weighting != Weighting::binary) {
      bag.back().second += each;
    }
  }
  return bag;
}

/// Degree 2 adds the products of all pairs.
void add_bag(const std::vector<int>& items, Weighting weighting, int degree, SparseFeatures& out) {
  const auto bag = bag_of(items, weighting);
  for (std::size_t i = 0; i < bag.size(); ++i) {
    out.add(feature_key(item, bag[i].first), bag[i].second);
    for (std::size_t j = i; degree == 2 && j < bag.size(); ++j) {
      out.add(feature_key(item_pair, bag[i].first << 28 | bag[j].first),
              bag[i].second * bag[j].second);
    }
  }
}

/// Every three symbols in order within a span of 8. Each symbol that is skipped halves the weight.
void add_sparse_sequences(const std::vector<int>& symbols, SparseFeatures& out) {
  constexpr std::size_t kSpan = 8;
  for (std::size_t first = 0; first < symbols.size(); ++first) {
    float weight = 1;
    for (std::size_t last = first + 2; last < std::min(symbols.size(), first + kSpan);
         ++last, weight /= 2) {
      const std::uint64_t ends = static_cast<std::uint64_t>(symbols[first]) << 32 | symbols[last];
      for (std::size_t middle = first + 1; middle < last; ++middle) {
        out.add(feature_key(sequence, ends | static_cast<std::uint64_t>(symbols[middle]) << 16),
                weight);
      }
    }
  }
}

void add_statistics(Family family, const std::vector<float>& values, SparseFeatures& out) {
  for (std::size_t i = 0; i < values.size(); ++i) out.add(feature_key(family, i), values[i]);
}

}  // namespace

std::vector<FeatureSet> feature_sets() {
  using Sentence = const AnalysedSentence&;
  using Out = SparseFeatures&;
  std::vector<FeatureSet> sets;
  for (const int degree : {1, 2}) {
    for (const auto& [name, weighting] : {std::pair{"counts", Weighting::counts},
                                          {"frequency", Weighting::frequency},
                                          {"binary", Weighting::binary}}) {
      sets.push_back(
          {fmt::format("bag of words, {}{}", name, degree == 2 ? ", degree 2" : ""), false,
           [=, how = weighting](Sentence s, Out out) { add_bag(s.words, how, degree, out); }});
    }
  }
  const auto fourgrams = [](Sentence s, Out out) {
    add_statistics(fourgram_statistic, s.fourgrams, out);
  };
  const auto content = [](Sentence s, Out out) {
    add_statistics(content_statistic, s.content, out);
  };
  sets.insert(sets.end(),
              {{"bag of POS", true,
                [](Sentence s, Out out) { add_bag(s.tags, Weighting::counts, 1, out); }},
               {"sparse sequences of POS", true,
                [](Sentence s, Out out) { add_sparse_sequences(s.tags, out); }},
               {"sparse sequences of stop words and POS", true,
                [](Sentence s, Out out) { add_sparse_sequences(s.skeleton, out); }},
               {"4-gram statistics", true, fourgrams},
               {"content words", false, content},
               {"4-gram statistics and content words", true,
                [=](Sentence s, Out out) {
                  fourgrams(s, out);
                  content(s, out);
                }},
               {"those two, words and sequences", true,
                [=](Sentence s, Out out) {
                  fourgrams(s, out);
                  content(s, out);
                  add_bag(s.words, Weighting::binary, 1, out);
                  add_sparse_sequences(s.skeleton, out);
                }},
               {"the trigram's own score (control)", false,
                [](Sentence s, Out out) { add_statistics(item, s.trigram_score, out); }}});
  return sets;
}

}  // namespace reel
