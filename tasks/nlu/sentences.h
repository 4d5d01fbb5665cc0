#pragma once

#include <reel/kernels/types.h>

#include <span>
#include <vector>

#include "nlu/features.h"

namespace reel {

struct Word {
  Bag bag;
  Marks marks;
  int tag = kNone;
  int count = 0;                  ///< how often training saw it; kept only where it is varied
  const float* vector = nullptr;  ///< from a pretrained encoder
};

struct Sentence {
  int first = 0;  ///< of its words
  int length = 0;
  int intent = kNone;             ///< or, where texts have several, the number of its set
  const float* vector = nullptr;  ///< from a pretrained encoder
};

/// Text as numbers, on the host.
struct Sentences {
  std::vector<int> ids;  ///< what the words' bags point into
  std::vector<Word> words;
  std::vector<Sentence> sentences;
  int set_size = 0;                    ///< where texts have several intents, how many there are
  std::vector<std::vector<int>> sets;  ///< of intents
  Index vector_width = 0;
  bool has_word_vectors = false;

  std::span<const Word> words_of(const Sentence& sentence) const {
    return std::span(words).subspan(sentence.first, sentence.length);
  }

  /// Appends all of a word's features.
  void append_ids(const Word& word, std::vector<int>& to) const {
    to.insert(to.end(), ids.begin() + word.bag.begin, ids.begin() + word.bag.end);
    to.insert(to.end(), ids.begin() + word.marks.begin, ids.begin() + word.marks.end);
  }

  void clear() {
    ids.clear();
    words.clear();
    sentences.clear();
  }

  /// Makes a sentence of the words added since the last one.
  void end_sentence(int intent = kNone, const float* vector = nullptr) {
    const int first = sentences.empty() ? 0 : sentences.back().first + sentences.back().length;
    sentences.push_back({first, static_cast<int>(words.size()) - first, intent, vector});
  }
};

class VectorCache;

/// Points the sentences, which are these texts, at their vectors in the cache.
void attach_vectors(VectorCache& cache, std::span<const std::string_view> texts,
                    Sentences& sentences);

}  // namespace reel
