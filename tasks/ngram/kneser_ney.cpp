// P(w | context) = (count - discount) / total + (all the discounts / total) P(w | shorter context)
//
// Below the top level an n-gram's count is the number of distinct words before it, since a shorter
// context is asked only about words that are new to the longer one.

#include <reel/kernels/error.h>
#include <reel/tasks/ngram/ngram_model.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

namespace reel {
namespace {

/// What is counted for each n-gram of a level.
struct Tally {
  std::vector<int> counts;
  std::vector<int> suffixes;  // its place in the level below, without its first word
};

/// Grows the tree a level at a time, by sorting the places where each n-gram stands in the text by
/// the word that follows.
class Counter {
 public:
  explicit Counter(std::span<const WordIds> sentences) {
    for (const WordIds& sentence : sentences) {
      text_.push_back(kSentenceStart);
      text_.append_range(sentence);
      text_.push_back(kSentenceEnd);
    }
    if (text_.empty() || text_.size() > std::numeric_limits<int>::max()) {
      throw Error("an n-gram model needs from one sentence to 2 billion words");
    }
    ngram_at_ = text_;
    NgramLevel& unigrams = levels.emplace_back();
    unigrams.words.resize(std::ranges::max(text_) + 1);
    std::ranges::iota(unigrams.words, 0);
    std::vector<int>& counts = tallies.emplace_back().counts;
    counts.resize(unigrams.words.size());
    for (const int word : text_) ++counts[word];

    std::vector<int> next(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), next.begin(), 0);
    places_.resize(text_.size());
    for (int at = 0; at < std::ssize(text_); ++at) places_[next[text_[at]]++] = at;
  }

  void add_level() {
    const auto length = static_cast<int>(levels.size());
    levels.emplace_back();
    tallies.emplace_back();
    NgramLevel& parents = levels[length - 1];
    std::vector<int>& parent_counts = tallies[length - 1].counts;
    auto kept = places_.begin();
    auto place = places_.begin();
    std::vector<std::uint64_t> followers;  // the next word, then the place
    for (std::size_t parent = 0; parent < parents.words.size(); ++parent) {
      parents.children.push_back(static_cast<int>(levels.back().words.size()));
      const auto end = place + parent_counts[parent];
      followers.clear();
      for (; place != end; ++place) {
        if (parents.words[parent] == kSentenceEnd) continue;
        followers.push_back(static_cast<std::uint64_t>(text_[*place + length]) << 32 | *place);
      }
      std::ranges::sort(followers);
      for (const std::uint64_t follower : followers) *kept++ = static_cast<int>(follower);
      add_children(followers);
    }
    parents.children.push_back(static_cast<int>(levels.back().words.size()));

    place = places_.begin();
    for (int ngram = 0; ngram < std::ssize(tallies.back().counts); ++ngram) {
      for (int i = 0; i < tallies.back().counts[ngram]; ++i) ngram_at_[*place++] = ngram;
    }
    count_words_before(parent_counts, tallies.back().suffixes);
  }

  std::vector<NgramLevel> levels;
  std::vector<Tally> tallies;

 private:
  void add_children(std::span<const std::uint64_t> followers) {
    Tally& tally = tallies.back();
    for (std::size_t i = 0; i < followers.size(); ++i) {
      if (i == 0 || followers[i] >> 32 != followers[i - 1] >> 32) {
        levels.back().words.push_back(static_cast<int>(followers[i] >> 32));
        tally.suffixes.push_back(ngram_at_[static_cast<int>(followers[i]) + 1]);
        tally.counts.push_back(0);
      }
      ++tally.counts.back();
    }
  }

  /// An n-gram that starts a sentence has no word before it, and keeps its plain count.
  static void count_words_before(std::vector<int>& counts, std::span<const int> suffixes) {
    for (const int suffix : suffixes) counts[suffix] = 0;
    for (const int suffix : suffixes) ++counts[suffix];
  }

  std::vector<int> text_;
  std::vector<int> places_;    // in the text, of the top level's n-grams, in their order
  std::vector<int> ngram_at_;  // the top level's n-gram that starts at each place
};

/// For counts of 0, 1, 2, and 3 or more, from how many n-grams have each count. A text too small
/// or too regular to say gets half of each count.
std::array<double, 4> discounts_for(std::span<const int> counts) {
  std::array<double, 5> with_count{};
  for (const int count : counts) {
    if (count <= 4) ++with_count[count];
  }
  const double ratio = with_count[1] / (with_count[1] + 2 * with_count[2]);
  std::array<double, 4> discounts{};
  for (int count = 1; count <= 3; ++count) {
    discounts[count] = count - (count + 1) * ratio * with_count[count + 1] / with_count[count];
    const bool usable = discounts[count] > 0 && discounts[count] < count;
    if (!usable) return {0, 0.5, 1, 1.5};
  }
  return discounts;
}

/// Sets the probabilities of one context's n-grams, [first, end), and returns its back-off weight.
/// `shorter(i)` is the probability of n-gram i's word in the shorter context.
template <class F>
float smooth(NgramLevel& level, std::span<const int> counts, const std::array<double, 4>& discounts,
             int first, int end, const F& shorter) {
  if (first == end) return 0;
  const auto discount = [&](int i) { return discounts[std::min(counts[i], 3)]; };
  double total = 0;
  double freed = 0;
  for (int i = first; i < end; ++i) {
    total += counts[i];
    freed += discount(i);
  }
  for (int i = first; i < end; ++i) {
    const double probability = (counts[i] - discount(i) + freed * shorter(i)) / total;
    level.log_probs[i] =
        std::clamp(static_cast<float>(std::log10(probability)), NgramModel::kNever, 0.0F);
  }
  return static_cast<float>(std::log10(freed / total));
}

}  // namespace

NgramModel estimate_kneser_ney(std::span<const WordIds> sentences, int order) {
  NgramModel::check_order(order);
  Counter counter(sentences);
  for (int k = 1; k < order; ++k) counter.add_level();
  std::vector<NgramLevel>& levels = counter.levels;
  for (NgramLevel& level : levels) level.log_probs.resize(level.words.size());

  // Below the unigrams, every word that may come next is as likely as any other.
  std::vector<int>& counts = counter.tallies[0].counts;
  counts[kSentenceStart] = 0;
  const auto may_come = [&](int word) { return counts[word] > 0 || word == kUnknownWord; };
  const auto choices = static_cast<double>(std::ranges::count_if(levels[0].words, may_come));
  smooth(levels[0], counts, discounts_for(counts), 0, static_cast<int>(counts.size()),
         [&](int word) { return may_come(word) ? 1 / choices : 0; });

  for (int k = 1; k < order; ++k) {
    NgramLevel& contexts = levels[k - 1];
    const Tally tally = std::move(counter.tallies[k]);
    const std::array<double, 4> discounts = discounts_for(tally.counts);
    const auto shorter = [&](int i) {
      return std::pow(10.0, contexts.log_probs[tally.suffixes[i]]);
    };
    for (std::size_t i = 0; i < contexts.words.size(); ++i) {
      contexts.backoffs.push_back(smooth(levels[k], tally.counts, discounts, contexts.children[i],
                                         contexts.children[i + 1], shorter));
    }
  }
  return NgramModel(std::move(levels));
}

}  // namespace reel
