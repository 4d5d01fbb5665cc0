#include "nlu/augmenter.h"

#include <algorithm>

namespace reel {
namespace {

bool chance(double probability, DataRandom& random) {
  return std::uniform_real_distribution()(random) < probability;
}

template <class T>
const T& any_of(const std::vector<T>& choices, DataRandom& random) {
  return choices[random() % choices.size()];
}

}  // namespace

Augmenter::Augmenter(const Lexicon& lexicon, const Sentences& originals,
                     const Augmentation& options, Index spares)
    : tags_(lexicon.tags),
      originals_(originals),
      sentences_(originals.sentences.begin(), originals.sentences.end() - spares),
      options_(options),
      varied_{.ids = originals.ids,
              .set_size = originals.set_size,
              .sets = originals.sets,
              .vector_width = originals.vector_width,
              .has_word_vectors = originals.has_word_vectors} {
  for (const Sentence& spare : std::span(originals.sentences).last(spares)) {
    const Words words = originals.words_of(spare);
    if (!words.empty()) spares_[words.front().tag].push_back(words);
  }
  for (const std::string_view mark : {".", "?", "!"})
    final_marks_.push_back(lexicon.features.encode(mark, varied_.ids));
  const auto features_of = [&](const Bag& bag) {
    return std::span(varied_.ids).subspan(bag.begin, bag.end - bag.begin);
  };

  Index marked = 0;
  for (const Sentence& sentence : sentences_) {
    const Words words = originals.words_of(sentence);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].tag == kNone || !tags_.begins(words[i].tag)) continue;
      values_[{sentence.intent, words[i].tag}].push_back(first_piece(words.subspan(i)));
    }
    marked += !words.empty() && std::ranges::any_of(final_marks_, [&](const Bag& mark) {
      return std::ranges::equal(features_of(mark), features_of(words.back().bag));
    });
  }
  // Where one sentence in twenty has a mark, the data shows what marks mean better than we can.
  if (20 * marked > std::ssize(sentences_)) options_.final_mark = 0;

  // Tags on every word, such as parts of speech, are no values. A swap would break the grammar that
  // they follow, and spelling and capitals are their best clues.
  const auto is_outside = [](const Word& word) { return word.tag == TagSet::kOutside; };
  if (!values_.empty() && std::ranges::none_of(originals.words, is_outside)) {
    options_.swap_value = options_.final_mark = options_.stand_alone = 0;
    options_.lower_case /= 6;
    options_.hide_spelling /= 6;
  }
}

const Sentences& Augmenter::vary(DataRandom& random) {
  varied_.words.clear();
  varied_.sentences.clear();
  for (const Sentence& sentence : sentences_) {
    const bool lower_case = chance(options_.lower_case, random);
    for (Words rest = originals_.words_of(sentence); !rest.empty();) {
      Words piece = first_piece(rest);
      rest = rest.subspan(piece.size());
      const int tag = piece.front().tag;
      if (tag != kNone && tags_.begins(tag) && chance(options_.swap_value, random)) {
        piece = another_value(sentence.intent, tag, random);
      }
      const bool unmarked = chance(options_.hide_value, random);
      for (Word word : piece) {
        if (unmarked) word.marks = {};
        if (lower_case) word.bag.end = word.bag.capitals;
        varied_.words.push_back(perhaps_hidden(word, random));
      }
    }
    if (sentence.length > 0 && chance(options_.final_mark, random)) {
      const int tag = varied_.words.back().tag == kNone ? kNone : TagSet::kOutside;
      varied_.words.push_back({any_of(final_marks_, random), {}, tag});
    }
    varied_.end_sentence(sentence.intent, sentence.vector);
  }
  add_replies(random);
  return varied_;
}

// They have tags, and no intent.
void Augmenter::add_replies(DataRandom& random) {
  for (std::size_t i = 0; i < sentences_.size() && !values_.empty(); ++i) {
    const Words words = originals_.words_of(sentences_[i]);
    if (words.empty() || !chance(options_.stand_alone, random)) continue;
    const int tag = words[random() % words.size()].tag;
    const bool is_value = tag != kNone && tags_.begins(tag);
    const Words reply = is_value ? another_value(sentences_[i].intent, tag, random)
                                 : words.subspan(random() % words.size(), 1);
    const Word& first = reply.front();
    if (is_value ? first.marks.begin == first.marks.end : first.tag != TagSet::kOutside) continue;
    varied_.words.append_range(reply);
    varied_.end_sentence();
  }
}

Augmenter::Words Augmenter::first_piece(Words words) const {
  std::size_t size = 1;
  while (size < words.size() && words[size].tag != kNone && tags_.continues(words[size].tag))
    ++size;
  return words.first(size);
}

Augmenter::Words Augmenter::another_value(int intent, int tag, DataRandom& random) const {
  const auto spares = spares_.find(tag);
  if (spares != spares_.end() && chance(0.5, random)) return any_of(spares->second, random);
  return any_of(values_.at({intent, tag}), random);
}

Word Augmenter::perhaps_hidden(Word word, DataRandom& random) const {
  if (chance(options_.hide_word + options_.hide_rare_word / word.count, random)) {
    word.bag.begin = chance(options_.hide_spelling, random) ? word.bag.shape : word.bag.spelling;
  }
  return word;
}

}  // namespace reel
