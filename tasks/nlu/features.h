#pragma once

#include <reel/kernels/types.h>
#include <reel/tasks/data/tags.h>
#include <reel/tasks/nlu/settings.h>
#include <reel/tasks/text/vocabulary.h>

#include <span>
#include <string_view>
#include <vector>

namespace reel {

/// Where one word's features lie in a list of ids. They come in a fixed order, so that training
/// can hide part of a word by narrowing the range: the word itself, n-grams, shape, capitals.
struct Bag {
  int begin = 0;
  int spelling = 0;  ///< where the n-grams begin
  int shape = 0;
  int capitals = 0;
  int end = 0;

  bool is_known_word() const { return spelling > begin; }
};

/// Where the features lie that a word has only in its sentence: its places in known values.
struct Marks {
  int begin = 0;
  int end = 0;
};

/// What a model knows about words: a numbered list of features, each with a row of the embedding.
/// Each starts with a letter for its kind. "Oslo" has "woslo", "g<os", "gosl", ..., "sa" and "cT".
class Features {
 public:
  Features(Vocabulary known, Spelling spelling) : known_(std::move(known)), spelling_(spelling) {}

  /// The features worth learning for these words, where word i occurs counts[i] times, and the
  /// marks for values of these types.
  static Features learn(const Vocabulary& words, std::span<const int> counts, Spelling spelling,
                        std::span<const std::string> marked_types = {});

  /// Appends the word's known features to `ids`.
  Bag encode(std::string_view word, std::vector<int>& ids) const;

  /// Appends the marks of each of a sentence's `length` words, given the known values in it.
  std::vector<Marks> mark(Index length, std::span<const TokenSpan> values,
                          std::vector<int>& ids) const;

  const Vocabulary& known() const { return known_; }

 private:
  Vocabulary known_;
  Spelling spelling_;
};

/// Remembers the features of the known words that it has met, up to a fixed number of them.
class BagCache {
 public:
  /// As `features.encode`, which must be the same each time.
  Bag encode(const Features& features, std::string_view word, std::vector<int>& ids);

 private:
  Vocabulary words_;
  std::vector<Bag> bags_;
  std::vector<int> ids_;  // what those point into
};

}  // namespace reel
