#include "intent/terms.h"

#include <reel/kernels/error.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <unordered_map>

namespace reel {
namespace {

/// The kinds of term, as a hash's low two bits.
constexpr std::uint32_t kStem = 0, kNeighbours = 1, kNearPair = 2, kCharacters = 3;

constexpr int kStemLength = 4, kNear = 4, kLongestWord = 40;
constexpr int kWindow = 8;  // hashes: more than most buckets hold

// Models store these hashes, so they may never change: FNV-1a, then folded to 30 bits.
using Hash = std::uint64_t;
constexpr Hash kEmpty = 0xcbf29ce484222325, kPrime = 0x100000001b3, kMixer = 0x9e3779b97f4a7c15;

Hash extended(Hash hash, std::string_view text) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * kPrime;
  return hash;
}

int term(std::uint32_t kind, Hash first, Hash second = 0) {
  const Hash mixed = ((first ^ (first >> 31)) * kMixer + second) * kMixer;
  return static_cast<int>(static_cast<std::uint32_t>(mixed >> 32) << 2 | kind);
}

/// Numbers of one length share a stem; their digits still count as characters. So do an emoji's
/// modifiers.
Hash stem_of(std::string_view folded) {
  const bool is_number = folded.front() >= '0' && folded.front() <= '9';
  return extended(
      kEmpty, is_number ? shape(folded) : substring(folded, 0, is_run(folded) ? kStemLength : 1));
}

/// Runs of `shortest` to five characters, of the word between two marks.
void add_runs(std::string_view folded, std::size_t shortest, std::vector<int>& terms) {
  const std::string marked = ' ' + std::string(substring(folded, 0, kLongestWord)) + ' ';
  const std::vector<std::string_view> letters = code_points(marked);
  for (std::size_t first = 0; first < letters.size(); ++first) {
    Hash hash = kEmpty;
    for (std::size_t n = 1; n <= 5 && first + n <= letters.size(); ++n) {
      hash = extended(hash, letters[first + n - 1]);
      if (n >= shortest) terms.push_back(term(kCharacters, hash));
    }
  }
}

/// With repeats.
std::vector<int> terms_of(std::span<const Token> tokens) {
  std::vector<int> terms;
  std::vector<Hash> stems;
  terms.reserve(32 * tokens.size());
  stems.reserve(tokens.size());
  for (const Token& token : tokens) {
    const std::string folded = fold(token.text);
    const Hash stem = stem_of(folded);
    add_runs(folded, 2, terms);
    terms.push_back(term(kStem, stem));
    terms.push_back(term(kNeighbours, stems.empty() ? kEmpty : stems.back(), stem));
    for (const Hash near : std::span(stems).last(std::min<std::size_t>(kNear, stems.size()))) {
      terms.push_back(term(kNearPair, std::min(near, stem), std::max(near, stem)));
    }
    stems.push_back(stem);
  }
  if (!stems.empty()) terms.push_back(term(kNeighbours, stems.back(), kEmpty));
  return terms;
}

/// The top `bits` of a hash, which rise as the hashes do.
std::size_t bucket_of(int hash, int bits) {
  return (static_cast<std::uint32_t>(hash) ^ 0x8000'0000U) >> (32 - bits);
}

struct Repeated {
  int hash, count;
};

/// The distinct ones, in the order in which they first come. It is quicker than sorting them.
std::vector<Repeated> counted(const std::vector<int>& hashes) {
  const auto bits = static_cast<int>(std::bit_width(hashes.size())) + 2;
  std::vector<int> slots(std::size_t{1} << bits, kNone);
  std::vector<Repeated> distinct;
  distinct.reserve(hashes.size());
  for (const int hash : hashes) {
    std::size_t slot = bucket_of(hash, bits);
    while (slots[slot] != kNone && distinct[slots[slot]].hash != hash)
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == kNone) {
      slots[slot] = static_cast<int>(distinct.size());
      distinct.push_back({hash, 0});
    }
    ++distinct[slots[slot]].count;
  }
  return distinct;
}

}  // namespace

TermIndex::TermIndex(std::vector<int> hashes, std::vector<float> rarities)
    : hashes_(std::move(hashes)), rarities_(std::move(rarities)) {
  if (hashes_.size() != rarities_.size() || !std::ranges::is_sorted(hashes_) ||
      !std::ranges::all_of(rarities_, [](float rarity) { return rarity >= 1 && rarity < 100; })) {
    throw Error("its terms are damaged");
  }
  if (!rarities_.empty()) rarest_ = std::ranges::max(rarities_);
  bits_ = std::max(1, static_cast<int>(std::bit_width(hashes_.size())) - 2);
  buckets_.assign((std::size_t{1} << bits_) + 1, 0);
  for (const int hash : hashes_) ++buckets_[bucket_of(hash, bits_) + 1];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

TermIndex TermIndex::learn(std::span<const std::string_view> texts, Index most) {
  std::unordered_map<int, int> holders;
  for (const std::string_view text : texts) {
    for (const Repeated& own : counted(terms_of(tokenize(text, Splitting::words))))
      ++holders[own.hash];
  }
  std::vector<std::pair<int, int>> kept(holders.begin(), holders.end());
  if (std::ssize(kept) > most) {
    std::ranges::nth_element(kept, kept.begin() + most, {},
                             [](const auto& own) { return std::pair(-own.second, own.first); });
    kept.resize(most);
  }
  std::ranges::sort(kept);
  std::vector<int> hashes;
  std::vector<float> rarities;
  for (const auto& [hash, count] : kept) {
    hashes.push_back(hash);
    rarities.push_back(
        1 + std::log(static_cast<float>(1 + texts.size()) / static_cast<float>(1 + count)));
  }
  return {std::move(hashes), std::move(rarities)};
}

std::vector<Term> TermIndex::weigh(std::span<const Token> tokens, bool count_unknown) const {
  const float of_unknown = count_unknown ? rarest_ : 0;
  const std::vector<Repeated> distinct = counted(terms_of(tokens));
  // Each look-up misses the cache, so all of them start before any is waited for.
  for (const Repeated& own : distinct) {
    const int first = buckets_[bucket_of(own.hash, bits_)];
    __builtin_prefetch(hashes_.data() + first);
    __builtin_prefetch(rarities_.data() + first);
  }
  std::vector<Term> terms;
  terms.reserve(distinct.size() + 1);
  std::array<float, 4> squares{};
  for (const auto& [hash, count] : distinct) {
    const int id = find(hash);
    const float weight = (count == 1 ? 1 : 1 + std::log(static_cast<float>(count))) *
                         (id == kNone ? of_unknown : rarities_[id]);
    squares[hash & 3] += weight * weight;
    if (id != kNone) terms.push_back({id, weight});
  }
  std::array<float, 4> scales{};
  std::ranges::transform(kShares, squares, scales.begin(), [](float share, float square) {
    return square > 0 ? std::sqrt(share / square) : 0;
  });
  for (auto& [id, weight] : terms) weight *= scales[hashes_[id] & 3];
  return terms;
}

bool TermIndex::recognises(std::span<const Token> tokens) const {
  // Punctuation counts only where it is all that there is.
  const auto is_word = [](const Token& token) { return shape(fold(token.text)) != "."; };
  const bool has_words = std::ranges::any_of(tokens, is_word);
  return std::ranges::any_of(tokens, [&](const Token& token) {
    if (has_words && !is_word(token)) return false;
    const std::string folded = fold(token.text);
    if (find(term(kStem, stem_of(folded))) != kNone) return true;
    std::vector<int> runs;
    add_runs(folded, 3, runs);
    return 3 * std::ranges::count_if(runs, [&](int run) { return find(run) != kNone; }) >=
           std::ssize(runs);
  });
}

int TermIndex::find(int hash) const {
  const std::size_t bucket = bucket_of(hash, bits_);
  int at = buckets_[bucket];
  const int end = buckets_[bucket + 1];
  if (at + kWindow <= size()) {  // with no branch to mispredict
    at += static_cast<int>(
        std::count_if(&hashes_[at], &hashes_[at] + kWindow, [=](int own) { return own < hash; }));
  }
  while (at < end && hashes_[at] < hash) ++at;
  return at < end && hashes_[at] == hash ? at : kNone;
}

}  // namespace reel
