#include "nlu/features.h"

#include <reel/kernels/types.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <numeric>
#include <string>

namespace reel {
namespace {

constexpr char kWord = 'w', kGram = 'g', kShape = 's', kCapitals = 'c', kMark = 'm';

constexpr int kLongestSpelling = 40;  // code points of a word that give n-grams
// An n-gram of only one word would give that word away when training hides it. Those of a common
// word are kept all the same, for its misspellings.
constexpr int kLeastLoneGramCount = 10;
constexpr std::size_t kMostFeatures = 250'000;

/// A value's first, inner and last words, and the word that is all of it.
constexpr std::string_view kPlaces = "BILU";

std::string mark_feature(char place, const std::string& type) {
  return std::string{kMark, place} + type;
}

char place_in(const TokenSpan& value, int word) {
  if (word == value.first) return word + 1 == value.last ? 'U' : 'B';
  return word + 1 == value.last ? 'L' : 'I';
}

/// Calls `visit` with each of the word's features, in the order of Bag.
template <class F>
void for_each_feature(std::string_view word, Spelling spelling, const F& visit) {
  std::string feature;
  const auto emit = [&](char kind, std::string_view text) {
    visit(feature.assign(1, kind).append(text));
  };
  if (spelling == Spelling::exact) return emit(kWord, normalize(word));

  const std::string folded = fold(word);
  emit(kWord, folded);
  if (spelling == Spelling::folded) return;
  const std::string marked = '<' + std::string(substring(folded, 0, kLongestSpelling)) + '>';
  const std::vector<std::string_view> letters = code_points(marked);
  for (const std::size_t n : {3, 4}) {
    for (std::size_t i = 0; i + n <= letters.size(); ++i) {
      emit(kGram, {letters[i].begin(), letters[i + n - 1].end()});
    }
  }
  emit(kShape, shape(folded));
  const Casing capitals = casing(word);
  if (capitals == Casing::title) emit(kCapitals, "T");
  if (capitals == Casing::upper || capitals == Casing::mixed) emit(kCapitals, "U");
}

/// Appends a bag's ids to another list, and returns where they now lie.
Bag copy_bag(const Bag& bag, const std::vector<int>& from, std::vector<int>& to) {
  const int shift = static_cast<int>(to.size()) - bag.begin;
  to.insert(to.end(), from.begin() + bag.begin, from.begin() + bag.end);
  return {bag.begin + shift, bag.spelling + shift, bag.shape + shift, bag.capitals + shift,
          bag.end + shift};
}

}  // namespace

Features Features::learn(const Vocabulary& words, std::span<const int> counts, Spelling spelling,
                         std::span<const std::string> marked_types) {
  Vocabulary seen;
  std::vector<Index> totals;    // how often each occurs
  std::vector<Index> carriers;  // in how many distinct words
  for (int word = 0; word < words.size(); ++word) {
    for_each_feature(words[word], spelling, [&](const std::string& feature) {
      const int id = seen.add(feature);
      totals.resize(seen.size());
      totals[id] += counts[word];
      carriers.resize(seen.size());
      ++carriers[id];
    });
  }
  std::vector<int> order(seen.size());
  std::ranges::iota(order, 0);
  std::erase_if(order, [&](int id) {
    return seen[id].front() == kGram && carriers[id] == 1 && totals[id] < kLeastLoneGramCount;
  });
  // Commonest first: the rows that most steps use then share pages and cache.
  std::ranges::stable_sort(order, std::greater(), [&](int id) { return totals[id]; });
  order.resize(std::min(order.size(), kMostFeatures));

  Vocabulary known;
  for (const std::string& type : marked_types) {
    for (const char place : kPlaces) known.add(mark_feature(place, type));
  }
  for (const int id : order) known.add(seen[id]);
  return {std::move(known), spelling};
}

Bag Features::encode(std::string_view word, std::vector<int>& ids) const {
  const auto begin = static_cast<int>(ids.size());
  Bag bag{begin, begin, begin, begin, begin};
  for_each_feature(word, spelling_, [&](const std::string& feature) {
    const int id = known_.find(feature);
    if (id == kNone) return;
    ids.push_back(id);
    // A feature pushes back the start of every kind that comes after its own.
    const char kind = feature.front();
    ++bag.end;
    if (kind != kCapitals) ++bag.capitals;
    if (kind == kWord || kind == kGram) ++bag.shape;
    if (kind == kWord) ++bag.spelling;
  });
  return bag;
}

std::vector<Marks> Features::mark(Index length, std::span<const TokenSpan> values,
                                  std::vector<int>& ids) const {
  std::vector<std::pair<int, int>> marks;  // word and feature
  for (const TokenSpan& value : values) {
    for (int word = value.first; word < value.last; ++word) {
      marks.emplace_back(word, known_.find(mark_feature(place_in(value, word), value.label)));
    }
  }
  std::ranges::sort(marks);
  marks.erase(std::ranges::unique(marks).begin(), marks.end());
  std::vector<Marks> ranges(length);
  for (const auto& [word, id] : marks) {
    if (ranges[word].end == 0) ranges[word].begin = static_cast<int>(ids.size());
    ids.push_back(id);
    ranges[word].end = static_cast<int>(ids.size());
  }
  return ranges;
}

Bag BagCache::encode(const Features& features, std::string_view word, std::vector<int>& ids) {
  constexpr int kMostWords = 30'000;
  constexpr std::size_t kMostBytes = 64;
  if (const int id = words_.find(word); id != kNone) return copy_bag(bags_[id], ids_, ids);
  const Bag bag = features.encode(word, ids);
  if (bag.is_known_word() && words_.size() < kMostWords && word.size() <= kMostBytes) {
    bags_.resize(words_.size() + 1);
    bags_.back() = copy_bag(bag, ids, ids_);
    words_.add(word);
  }
  return bag;
}

}  // namespace reel
