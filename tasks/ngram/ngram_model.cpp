#include <reel/kernels/error.h>
#include <reel/tasks/ngram/ngram_model.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reel {
namespace {

bool is_sound(const NgramLevel& level, const NgramLevel* next, int words) {
  const std::size_t size = level.words.size();
  const auto is_word = [=](int word) { return word >= 0 && word < words; };
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (level.log_probs.size() != size || !std::ranges::all_of(level.words, is_word) ||
      !std::ranges::all_of(level.log_probs, is_finite)) {
    return false;
  }
  return next == nullptr ||
         (level.backoffs.size() == size && std::ranges::all_of(level.backoffs, is_finite) &&
          level.children.size() == size + 1 && level.children.front() == 0 &&
          level.children.back() == std::ssize(next->words) &&
          std::ranges::is_sorted(level.children));
}

}  // namespace

NgramModel::NgramModel(std::vector<NgramLevel> levels) : levels_(std::move(levels)) {
  check_order(order());
  const auto words = static_cast<int>(levels_[0].words.size());
  for (int k = 0; k < order(); ++k) {
    if (words <= kSentenceEnd ||
        !is_sound(levels_[k], k + 1 < order() ? &levels_[k + 1] : nullptr, words)) {
      throw Error("its {}-grams are damaged", k + 1);
    }
  }
}

void NgramModel::check_order(int order) {
  if (order < 1 || order > kMostOrder)
    throw Error("an n-gram model's order must be from 1 to {}, not {}", kMostOrder, order);
}

bool NgramModel::knows(int word) const {
  return word >= 0 && word < std::ssize(levels_[0].words) && levels_[0].log_probs[word] > kNever;
}

NgramModel::History NgramModel::start() {
  History history;
  history.fill(kAbsent);
  history[0] = kSentenceStart;
  return history;
}

// From the longest context down, so that each is read before it is replaced.
NgramModel::Guess NgramModel::advance(History& history, int word) const {
  if (!knows(word)) word = kUnknownWord;
  float log10 = 0;
  int found = 0;
  for (int k = order() - 1; k >= 0; --k) {
    const int parent = k > 0 ? history[k - 1] : kAbsent;
    history[k] = k > 0 ? find_child(levels_, k - 1, parent, word) : word;
    if (found > 0) continue;
    if (history[k] != kAbsent) {
      log10 += levels_[k].log_probs[history[k]];
      found = k + 1;
    } else if (parent != kAbsent) {
      log10 += levels_[k - 1].backoffs[parent];
    }
  }
  return {log10 * std::numbers::ln10_v<float>, found};
}

float NgramModel::unigram_log_prob(int word) const {
  return levels_[0].log_probs[word] * std::numbers::ln10_v<float>;
}

double NgramModel::log_prob(std::span<const int> sentence) const {
  History history = start();
  double total = 0;
  for (const int word : sentence) total += advance(history, word).log_prob;
  return total + advance(history, kSentenceEnd).log_prob;
}

int find_child(std::span<const NgramLevel> levels, int level, int parent, int word) {
  if (parent == NgramModel::kAbsent) return NgramModel::kAbsent;
  const auto words = levels[level + 1].words.begin();
  const auto end = words + levels[level].children[parent + 1];
  const auto found = std::lower_bound(words + levels[level].children[parent], end, word);
  return found != end && *found == word ? static_cast<int>(found - words) : NgramModel::kAbsent;
}

}  // namespace reel
