#pragma once

#include <reel/tasks/data/corpus.h>

namespace reel {

/// A class, counted from 0 with none empty, for each of a vocabulary's `words`. Words that follow
/// the same words share a class, so that a language model finds a class easy to foresee.
std::vector<int> find_word_classes(std::span<const WordIds> sentences, int words);

/// How often each word stands in the sentences, with their ends.
std::vector<int> count_words(std::span<const WordIds> sentences, int words);

/// The commonest first.
std::vector<int> words_by_count(std::span<const int> counts);

}  // namespace reel
