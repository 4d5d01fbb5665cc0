#include "compare/analysis.h"

#include <reel/tasks/data/tags.h>
#include <reel/tasks/text/tokenizer.h>

#include <algorithm>

#include "compare/statistics.h"
#include "lm/word_classes.h"
#include "trigram/parts.h"
#include "trigram/real_text.h"

namespace reel {
namespace {

constexpr int kStopWords = 100;  // the commonest, in any language

std::vector<AnalysedSentence> labelled(RealAndFake split) {
  std::vector<AnalysedSentence> sentences;
  sentences.reserve(split.real.size() + split.fake.size());
  for (WordIds& words : split.real) sentences.push_back({std::move(words), true});
  for (WordIds& words : split.fake) sentences.push_back({std::move(words), false});
  return sentences;
}

/// Each word's place among the stop words, or kNone.
std::vector<int> stop_words_of(std::span<const WordIds> text, int words) {
  std::vector<int> by_count = words_by_count(count_words(text, words));
  std::erase(by_count, kSentenceEnd);
  std::vector<int> places(words, kNone);
  for (int i = 0; i < std::min(words - 1, kStopWords); ++i) places[by_count[i]] = i;
  return places;
}

class Tagger {
 public:
  Tagger(const Model& model, const Vocabulary& words, std::span<const int> stop_words)
      : predictor_(model), words_(words), stop_words_(stop_words) {}

  void tag(std::span<AnalysedSentence> sentences) {
    constexpr std::size_t kAtOnce = 1024;
    for (std::size_t first = 0; first < sentences.size(); first += kAtOnce) {
      const auto some = sentences.subspan(first, std::min(kAtOnce, sentences.size() - first));
      std::vector<std::string> texts;
      for (const AnalysedSentence& sentence : some)
        texts.push_back(text_of(sentence.words, words_));
      std::vector<Prediction> predictions =
          predictor_.predict(std::vector<std::string_view>(texts.begin(), texts.end()));
      for (std::size_t i = 0; i < some.size(); ++i) {
        take(spans_to_tags(tokenize(texts[i], Splitting::white_space),
                           answer_of(std::move(predictions[i])).spans),
             some[i]);
      }
      if (untagged_ > tagged_)
        throw Error("the tagger leaves most words untagged: train it on parts of speech");
    }
  }

 private:
  void take(std::span<const std::string> tags, AnalysedSentence& sentence) {
    for (std::size_t at = 0; at < tags.size(); ++at) {
      const int tag = sentence.tags.emplace_back(names_.add(tags[at]));
      const int stop_word = stop_words_[sentence.words[at]];
      ++(tags[at] == "O" ? untagged_ : tagged_);
      sentence.skeleton.push_back(stop_word != kNone ? stop_word : kStopWords + tag);
    }
  }

  Predictor predictor_;
  const Vocabulary& words_;
  std::span<const int> stop_words_;
  Vocabulary names_;
  Index tagged_ = 0, untagged_ = 0;
};

/// Sets `member` of every sentence to `measure(sentence)`, standardised by the training sentences.
template <class F>
void set_standardised(AnalysedData& data, std::vector<float> AnalysedSentence::* member,
                      const F& measure) {
  const auto all = {&data.train, &data.dev, &data.test};
  for (auto* split : all) {
    for (AnalysedSentence& sentence : *split) sentence.*member = measure(sentence);
  }
  const auto count = static_cast<double>(data.train.size());
  for (std::size_t i = 0; i < (data.train.front().*member).size(); ++i) {
    double mean = 0;
    double variance = 1e-12;
    for (const AnalysedSentence& sentence : data.train) mean += (sentence.*member)[i] / count;
    for (const AnalysedSentence& sentence : data.train)
      variance += std::pow((sentence.*member)[i] - mean, 2) / count;
    for (auto* split : all) {
      for (AnalysedSentence& sentence : *split) {
        (sentence.*member)[i] =
            static_cast<float>(((sentence.*member)[i] - mean) / std::sqrt(variance));
      }
    }
  }
}

}  // namespace

AnalysedData analyse(const TrigramFolder& folder, const CompareOptions& options,
                     const ModelListener& listener) {
  AnalysedData data;
  const NgramModel trigram = folder.trigram(data.words);
  for (const TrigramModel& model : options.models) {
    if (model.parts().dataset != fingerprint_of(trigram)) {
      throw Error(
          "a --model was trained on another data set, and may have seen this one's test sentences");
    }
  }
  std::vector<WordIds> corpus;
  for (Document& document : folder.corpus(data.words)) {
    std::ranges::move(document, std::back_inserter(corpus));
  }
  data.train = labelled(folder.split("train", data.words));
  data.dev = labelled(folder.split("dev", data.words));
  data.test = labelled(folder.split("test", data.words));
  const std::vector<int> stop_words = stop_words_of(corpus, data.words.size());
  std::vector<AnalysedSentence> text;
  for (WordIds& words : corpus) {
    for (WordIds& piece : in_pieces(std::move(words))) text.push_back({std::move(piece)});
  }

  if (options.tagger) {
    Tagger marker(*options.tagger, data.words, stop_words);
    listener.note("tagging the sentences");
    for (auto* sentences : {&text, &data.train, &data.dev, &data.test}) marker.tag(*sentences);
    set_standardised(data, &AnalysedSentence::fourgrams, FourgramStatistics(text, data.train));
  }
  std::vector<bool> is_stop_word;
  is_stop_word.reserve(stop_words.size());
  for (const int place : stop_words) is_stop_word.push_back(place != kNone);
  set_standardised(data, &AnalysedSentence::content,
                   ContentStatistics(text, std::move(is_stop_word)));
  set_standardised(data, &AnalysedSentence::trigram_score, [&](const AnalysedSentence& sentence) {
    return std::vector{static_cast<float>(trigram.log_prob(sentence.words) /
                                          static_cast<double>(sentence.words.size() + 1))};
  });
  return data;
}

}  // namespace reel
