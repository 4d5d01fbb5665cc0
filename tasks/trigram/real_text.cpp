#include "trigram/real_text.h"

#include <algorithm>

namespace reel {
namespace {

/// Takes out documents with about 4% of the words, or more of a small text.
Document hold_out(std::vector<Document>& documents, std::span<const WordIds> train,
                  DataRandom& random) {
  Index words = 0;
  for (const Document& document : documents) words += words_in(document);
  Index wanted = std::clamp<Index>(100'000, words / 25, words / 7);
  const SentenceSet training(train.begin(), train.end());
  const auto is_training = [&](const WordIds& sentence) { return training.contains(sentence); };
  std::ranges::shuffle(documents, random);
  Document held;
  for (Document& document : documents) {
    if (wanted < 0 || std::ranges::none_of(document, is_training)) continue;
    wanted -= words_in(document);
    std::ranges::move(std::exchange(document, {}), std::back_inserter(held));
  }
  return held;
}

}  // namespace

RealText share_out(std::vector<Document> documents, const RealAndFake& train,
                   const RealAndFake& dev, const NgramModel& trigram, DataRandom& random) {
  Document held = hold_out(documents, train.real, random);
  RealText text{.all = {dev.real.begin(), dev.real.end()}};
  for (Document& document : documents) {
    for (WordIds& sentence : document) {
      if (!text.all.insert(sentence).second) continue;
      std::ranges::move(in_pieces(std::move(sentence)), std::back_inserter(text.for_witnesses));
    }
  }
  for (WordIds& sentence : held) {
    if (text.all.insert(sentence).second && could_be_fake(sentence, trigram))
      text.for_judge.push_back(std::move(sentence));
  }
  if (text.for_judge.empty() || text.for_witnesses.empty()) {
    throw Error("real.txt must have documents with real sentences of train.tsv, and others too");
  }
  return text;
}

std::vector<WordIds> in_pieces(WordIds sentence) {
  constexpr Index kLongest = 100;
  std::vector<WordIds> pieces;
  for (Index at = kLongest; at < std::ssize(sentence); at += kLongest) {
    pieces.emplace_back(sentence.begin() + at,
                        sentence.begin() + std::min(at + kLongest, std::ssize(sentence)));
  }
  sentence.resize(std::min(std::ssize(sentence), kLongest));
  pieces.insert(pieces.begin(), std::move(sentence));
  return pieces;
}

Index words_in(std::span<const WordIds> sentences) {
  Index words = 0;
  for (const WordIds& sentence : sentences) words += std::ssize(sentence);
  return words;
}

}  // namespace reel
