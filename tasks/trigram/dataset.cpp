#include <reel/tasks/trigram/dataset.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "trigram/fakes.h"

namespace reel {
namespace {

constexpr int kUsualSize = 100'000;
constexpr int kTrainToDev = 10;  // and to test

enum Part { corpus, train, dev, test };
constexpr std::array<double, 4> kShares = {12, 10, 1, 1};  // of the words

/// In random order, each document goes to the part that has the least of its share.
std::array<std::vector<Document>, 4> deal(std::vector<Document> documents, DataRandom& random) {
  std::ranges::shuffle(documents, random);
  std::array<std::vector<Document>, 4> parts;
  std::array<double, 4> filled{};
  for (Document& document : documents) {
    const auto part = std::ranges::min_element(filled) - filled.begin();
    for (const WordIds& sentence : document)
      filled[part] += static_cast<double>(sentence.size()) / kShares[part];
    parts[part].push_back(std::move(document));
  }
  return parts;
}

/// Every sentence of a length that matters, real or drawn, and whether it stands in one place only.
class Census {
 public:
  explicit Census(std::span<const Document> documents) {
    for (const Document& document : documents) {
      for (const WordIds& sentence : SentenceSet(document.begin(), document.end())) add(sentence);
    }
  }

  /// Returns whether it is new.
  bool add(const WordIds& sentence) {
    return sentence.size() >= kShortestSentence && ++places_[sentence] == 1;
  }

  /// True once at most, and only for a sentence that stands in one document.
  bool claim(const WordIds& sentence) { return places_[sentence]++ == 1; }

 private:
  std::unordered_map<WordIds, int, SentenceHash> places_;
};

std::vector<WordIds> usable_sentences(std::span<const Document> documents,
                                      const NgramModel& trigram, Census& census) {
  std::vector<WordIds> usable;
  for (const Document& document : documents) {
    for (const WordIds& sentence : document) {
      if (could_be_fake(sentence, trigram) && census.claim(sentence)) usable.push_back(sentence);
    }
  }
  return usable;
}

/// Up to `most` of the real sentences, each with a fake of its length. They come in rounds that do
/// not depend on `most`, so a smaller data set is the start of a larger one.
RealAndFake pair_up(std::span<const WordIds> real, std::size_t most, const NgramSampler& sampler,
                    Census& census, DataRandom random) {
  constexpr std::size_t kRound = 20'000;
  RealAndFake pairs;
  for (std::size_t first = 0; first < real.size() && pairs.real.size() < most; first += kRound) {
    const auto round = real.subspan(first, std::min(kRound, real.size() - first));
    std::vector<WordIds> fakes =
        draw_fakes(sampler, round, random, [&](const WordIds& fake) { return census.add(fake); });
    for (std::size_t i = 0; i < round.size(); ++i) {
      if (fakes[i].empty()) continue;
      pairs.real.push_back(round[i]);
      pairs.fake.push_back(std::move(fakes[i]));
    }
  }
  return pairs;
}

NgramModel estimate(std::span<const Document> documents, int order) {
  std::vector<WordIds> sentences;
  for (const Document& document : documents) sentences.append_range(document);
  return estimate_kneser_ney(sentences, order);
}

}  // namespace

TrigramDataset make_trigram_dataset(Vocabulary words, std::vector<Document> documents,
                                    const DatasetOptions& options) {
  if (options.size.value_or(kUsualSize) < kTrainToDev)
    throw Error("the size must be at least {}", kTrainToDev);
  if (documents.size() < kShares.size()) {
    throw Error(
        "the corpus can give 0 sentences: it is split by document, and has {} of the {} that it "
        "needs; a blank line or a new file starts one",
        documents.size(), kShares.size());
  }
  DataRandom random(options.seed);
  Census census(documents);
  auto parts = deal(std::move(documents), random);
  TrigramDataset data{std::move(words), estimate(parts[corpus], options.order)};

  const NgramSampler sampler(data.trigram);
  const std::size_t wanted = options.size.value_or(kUsualSize);
  const auto pairs_from = [&](Part part, std::size_t most) {
    std::vector<WordIds> real = usable_sentences(parts[part], data.trigram, census);
    std::ranges::shuffle(real, random);
    return pair_up(real, most, sampler, census, DataRandom(random()));
  };
  data.test = pairs_from(test, wanted / kTrainToDev);
  data.dev = pairs_from(dev, wanted / kTrainToDev);
  data.train = pairs_from(train, wanted);

  const std::size_t held_out = std::min(data.dev.real.size(), data.test.real.size());
  const std::size_t size =
      std::min({wanted, data.train.real.size(),
                held_out < wanted / kTrainToDev ? held_out * kTrainToDev : wanted});
  if (size < kTrainToDev || (options.size && size < wanted)) {
    throw Error(
        "the corpus can give {} training sentences of each class{}: train, dev and test each need "
        "documents of their own, and from them sentences of {} to {} words that stand in no other "
        "document and have only words that the trigram knows",
        size < kTrainToDev ? 0 : size, options.size ? fmt::format(", not {}", wanted) : "",
        kShortestSentence, kLongestSentence);
  }
  for (RealAndFake* split : {&data.train, &data.dev, &data.test}) {
    split->real.resize(split == &data.train ? size : size / kTrainToDev);
    split->fake.resize(split->real.size());
  }
  data.corpus = std::move(parts[corpus]);
  data.others = std::move(parts[train]);
  return data;
}

}  // namespace reel
