#include "compare/statistics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace reel {
namespace {

constexpr std::size_t kLeastDistance = 3;  // of two words that no trigram holds

std::vector<std::uint64_t> fourgrams_in(const std::vector<int>& skeleton) {
  constexpr std::uint64_t kEdge = 0xffff;  // beyond either end; a symbol has 16 bits
  std::vector<std::uint64_t> keys;
  std::uint64_t key = ~std::uint64_t{0};
  for (std::size_t i = 0; i <= skeleton.size(); ++i) {
    key = key << 16 | (i < skeleton.size() ? skeleton[i] : kEdge);
    keys.push_back(key);
  }
  return keys;
}

std::size_t digits_of(double count) { return std::bit_width(static_cast<unsigned>(count)); }

/// The least, greatest, median and mean, or zeros.
std::array<double, 4> summary_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  return {values.front(), values.back(),
          std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]),
          std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size())};
}

double longest_repeat(const WordIds& words) {
  int longest = 0;
  for (std::size_t shift = 1; shift < words.size(); ++shift) {
    int run = 0;
    for (std::size_t i = shift; i < words.size(); ++i) {
      run = words[i] == words[i - shift] ? run + 1 : 0;
      longest = std::max(longest, run);
    }
  }
  return longest;
}

}  // namespace

KeyCounts::KeyCounts(std::vector<std::uint64_t> keys) {
  std::ranges::sort(keys);
  for (const std::uint64_t key : keys) {
    if (keys_.empty() || keys_.back() != key) {
      keys_.push_back(key);
      counts_.push_back(0);
    }
    ++counts_.back();
  }
}

int KeyCounts::operator[](std::uint64_t key) const {
  const auto found = std::ranges::lower_bound(keys_, key);
  return found != keys_.end() && *found == key ? counts_[found - keys_.begin()] : 0;
}

FourgramStatistics::FourgramStatistics(std::span<const AnalysedSentence> text,
                                       std::span<const AnalysedSentence> train) {
  std::vector<std::uint64_t> keys;
  for (const AnalysedSentence& sentence : text)
    std::ranges::copy(fourgrams_in(sentence.skeleton), std::back_inserter(keys));
  counts_ = KeyCounts(std::move(keys));

  std::vector<double> real(33, 1);
  std::vector<double> fake = real;
  for (const AnalysedSentence& sentence : train) {
    for (const double count : counts_of(sentence))
      ++(sentence.is_real ? real : fake)[digits_of(count)];
  }
  const double balance = std::accumulate(fake.begin(), fake.end(), 0.0) /
                         std::accumulate(real.begin(), real.end(), 0.0);
  for (std::size_t i = 0; i < real.size(); ++i)
    log_ratios_.push_back(std::log(balance * real[i] / fake[i]));
}

std::vector<double> FourgramStatistics::counts_of(const AnalysedSentence& sentence) const {
  std::vector<double> counts;
  for (const std::uint64_t key : fourgrams_in(sentence.skeleton)) counts.push_back(counts_[key]);
  return counts;
}

std::vector<float> FourgramStatistics::operator()(const AnalysedSentence& sentence) const {
  const std::vector<double> counts = counts_of(sentence);
  double log_ratio = 0;
  for (const double count : counts) log_ratio += log_ratios_[digits_of(count)];
  std::vector<double> values = {
      static_cast<double>(std::ranges::count(counts, 0)) / static_cast<double>(counts.size()),
      log_ratio};
  for (const double count : summary_of(counts)) values.push_back(std::log1p(count));
  return {values.begin(), values.end()};
}

ContentStatistics::ContentStatistics(std::span<const AnalysedSentence> text,
                                     std::vector<bool> is_stop_word)
    : is_stop_word_(std::move(is_stop_word)),
      as_first_(is_stop_word_.size()),
      as_second_(is_stop_word_.size()) {
  std::vector<std::uint64_t> keys;
  for (const AnalysedSentence& sentence : text)
    std::ranges::copy(pairs_in(sentence.words), std::back_inserter(keys));
  for (const std::uint64_t pair : keys) {
    ++as_first_[pair >> 32];
    ++as_second_[static_cast<std::uint32_t>(pair)];
  }
  total_ = static_cast<double>(keys.size());
  pairs_ = KeyCounts(std::move(keys));
}

std::vector<std::uint64_t> ContentStatistics::pairs_in(const WordIds& words) const {
  std::vector<std::uint64_t> pairs;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_stop_word_[words[i]]) continue;
    for (std::size_t j = i + kLeastDistance; j < words.size(); ++j) {
      if (!is_stop_word_[words[j]])
        pairs.push_back(static_cast<std::uint64_t>(words[i]) << 32 | words[j]);
    }
  }
  return pairs;
}

/// Yule's Q, from -1 for words that never meet to 1 for those that always do.
double ContentStatistics::association(std::uint64_t pair, double together) const {
  if (together == 0) return -1;
  const double first_only = as_first_[pair >> 32] - together;
  const double second_only = as_second_[static_cast<std::uint32_t>(pair)] - together;
  const double agreeing = together * (total_ - together - first_only - second_only);
  return (agreeing - first_only * second_only) / std::max(1.0, agreeing + first_only * second_only);
}

std::vector<float> ContentStatistics::operator()(const AnalysedSentence& sentence) const {
  std::vector<double> associations;
  for (const std::uint64_t pair : pairs_in(sentence.words))
    associations.push_back(association(pair, pairs_[pair]));
  const auto pairs = static_cast<double>(associations.size());
  WordIds content = sentence.words;
  std::erase_if(content, [&](int word) { return is_stop_word_[word]; });
  std::ranges::sort(content);

  std::vector<double> values = {
      std::log1p(pairs),
      static_cast<double>(std::ranges::count(associations, -1)) / std::max(1.0, pairs)};
  std::ranges::copy(summary_of(associations), std::back_inserter(values));
  values.push_back(static_cast<double>(std::ranges::unique(content).size()));
  values.push_back(longest_repeat(sentence.words));
  return {values.begin(), values.end()};
}

}  // namespace reel
