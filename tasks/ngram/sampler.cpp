#include <reel/kernels/error.h>
#include <reel/tasks/ngram/sampler.h>

#include <algorithm>
#include <cmath>

namespace reel {
namespace {

constexpr int kMostTries = 100'000;  // a sound model takes one or two

double from_log10(float log10) { return log10 > NgramModel::kNever ? std::pow(10.0, log10) : 0; }

}  // namespace

NgramSampler::NgramSampler(const NgramModel& model) : model_(model) {
  const std::vector<NgramLevel>& levels = model.levels();
  const std::vector<int> root = {0, static_cast<int>(levels[0].words.size())};
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const std::vector<int>& starts = k > 0 ? levels[k - 1].children : root;
    std::vector<double>& sums = sums_.emplace_back(levels[k].words.size());
    for (std::size_t context = 0; context + 1 < starts.size(); ++context) {
      double sum = 0;
      for (int i = starts[context]; i < starts[context + 1]; ++i) {
        // Some toolkits give the start mark a probability, which none of them uses.
        if (levels[k].words[i] != kSentenceStart) sum += from_log10(levels[k].log_probs[i]);
        sums[i] = sum;
      }
    }
  }
}

int NgramSampler::next_word(const NgramModel::History& history, std::mt19937_64& random) const {
  return draw(history, model_.order() - 1, random);
}

// A listed word has its own weight, and the shorter context has the back-off weight. If that gives
// a listed word, which has had its chance already, the draw starts again.
int NgramSampler::draw(const NgramModel::History& history, int level,
                       std::mt19937_64& random) const {
  const std::vector<NgramLevel>& levels = model_.levels();
  const std::vector<double>& sums = sums_[level];
  auto first = sums.begin();
  auto end = sums.end();
  double backoff = 0;
  if (level > 0) {
    const int context = history[level - 1];
    if (context == NgramModel::kAbsent) return draw(history, level - 1, random);
    first = sums.begin() + levels[level - 1].children[context];
    end = sums.begin() + levels[level - 1].children[context + 1];
    backoff = from_log10(levels[level - 1].backoffs[context]);
  }
  const double listed = first != end ? end[-1] : 0;
  for (int tries = 0; tries < kMostTries && listed + backoff > 0; ++tries) {
    const double point = std::uniform_real_distribution(0.0, listed + backoff)(random);
    if (point < listed)
      return levels[level].words[std::upper_bound(first, end, point) - sums.begin()];
    if (level == 0) continue;
    const int word = draw(history, level - 1, random);
    if (find_child(levels, level - 1, history[level - 1], word) == NgramModel::kAbsent) return word;
  }
  throw Error("the n-gram model has a context that no word may follow");
}

std::optional<WordIds> NgramSampler::sentence(int most_words, std::mt19937_64& random) const {
  WordIds words;
  NgramModel::History history = NgramModel::start();
  while (std::ssize(words) <= most_words) {
    const int word = next_word(history, random);
    if (word == kSentenceEnd) return words;
    model_.advance(history, word);
    words.push_back(word);
  }
  return std::nullopt;
}

}  // namespace reel
