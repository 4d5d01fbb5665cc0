#include "frames/hmm.h"

#include <cmath>
#include <ranges>

namespace reel::frames {
namespace {

/// What is counted, and given what. It starts the key of each context.
constexpr Key kKind = 10, kWord = 11, kLength = 12, kSlotWord = 13, kValueWord = 14,
              kSlotPhrase = 15, kValuePhrase = 16;

constexpr int kAny = -1'000'000'000;

/// From the vaguest to the most exact.
std::array<Key, 4> step_contexts(Key table, int intent, int from) {
  return {key_of(table, kAny, kAny), key_of(table, intent, kAny), key_of(table, kAny, from),
          key_of(table, intent, from)};
}

/// All plain words are one kind of symbol, and the edge and each slot another.
constexpr int kAnyWord = kEdge + 1;
int kind_of(int symbol) { return std::min(symbol, kAnyWord); }

std::int64_t with_word(std::int64_t phrase, int word) {
  return static_cast<std::int64_t>(key_of(static_cast<Key>(phrase), word));
}

}  // namespace

Hmm::Hmm(const Corpus& corpus) : frequencies_(corpus.words.size()), slots_(corpus.slots.size()) {
  for (const Utterance& own : corpus.utterances) {
    for (const int word : own.words) ++frequencies_[word];
  }
  for (double& own : frequencies_) own = std::sqrt(own);
  rarest_ = 1 / std::ranges::fold_left(frequencies_, 1.0, std::plus());
  for (double& own : frequencies_) own *= rarest_;
}

double Hmm::step(int intent, int from, int to) const {
  constexpr double kCaution = 10;
  const auto smoothed = [&](Key table, int outcome, double probability) {
    for (const Key context :
         step_contexts(table, intent, from) | std::views::take(has_order ? 4 : 2))
      probability = counts_.given(context, kCaution)(outcome, probability);
    return probability;
  };
  const bool is_word = kind_of(to) == kAnyWord;
  const double kind = smoothed(kKind, kind_of(to), is_word ? 0.5 : 0.5 / (slots_ + 1));
  return std::log(is_word ? kind * smoothed(kWord, to, frequency(to)) : kind);
}

std::vector<double> Hmm::phrases(std::span<const int> words, int slot,
                                 std::optional<int> value) const {
  constexpr double kOfValues = 0.3, kOfLengths = 5;  // cautions
  const auto of_slot = counts_.given(key_of(kSlotWord, slot));
  const auto of_value = counts_.given(key_of(kValueWord, value.value_or(kAny)), kOfValues);
  const auto whole = counts_.given(
      value ? key_of(kValuePhrase, slot, *value) : key_of(kSlotPhrase, slot), kOfValues);
  std::vector<double> of_word;
  for (const int word : words) of_word.push_back(of_value(word, of_slot(word, frequency(word))));
  std::array<double, kLongestPhrase> of_length{};
  for (int i = 0; i < kLongestPhrase; ++i)
    of_length[i] = counts_.given(key_of(kLength, slot), kOfLengths)(i + 1, std::ldexp(0.5, -i));

  std::vector<double> all(words.size() * kLongestPhrase, -HUGE_VAL);
  for (std::size_t start = 0; start < words.size(); ++start) {
    double word_by_word = 1;
    std::int64_t phrase = 0;
    for (std::size_t i = 0; i < kLongestPhrase && start + i < words.size(); ++i) {
      word_by_word *= of_word[start + i];
      phrase = with_word(phrase, words[start + i]);
      all[start * kLongestPhrase + i] = std::log(whole(phrase, of_length[i] * word_by_word));
    }
  }
  return all;
}

void Hmm::count_step(int intent, int from, int to, double weight, Counts& counts) {
  for (const Key context : step_contexts(kKind, intent, from))
    counts.push_back({context, kind_of(to), weight});
  if (kind_of(to) != kAnyWord) return;
  for (const Key context : step_contexts(kWord, intent, from))
    counts.push_back({context, to, weight});
}

void Hmm::count_phrase(std::span<const int> words, int slot, int value, double weight,
                       Counts& counts) {
  std::int64_t phrase = 0;
  for (const int word : words) {
    counts.push_back({key_of(kSlotWord, slot), word, weight});
    counts.push_back({key_of(kValueWord, value), word, weight});
    phrase = with_word(phrase, word);
  }
  counts.push_back({key_of(kLength, slot), std::ssize(words), weight});
  counts.push_back({key_of(kSlotPhrase, slot), phrase, weight});
  counts.push_back({key_of(kValuePhrase, slot, value), phrase, weight});
}

void Hmm::add(const Counts& counts, double sign) {
  for (const auto& [context, outcome, weight] : counts)
    counts_.add({context, outcome, sign * weight});
}

}  // namespace reel::frames
