#pragma once

// Which of the real text each part of a model may learn from.

#include <reel/tasks/trigram/dataset.h>

#include "trigram/fakes.h"

namespace reel {

/// No sentence comes twice, and none is one of dev's.
struct RealText {
  std::vector<WordIds> for_witnesses, for_judge;
  SentenceSet all;  ///< with dev's
};

/// Test sentences come from documents that the witnesses never saw, so the judge's must too. Its
/// documents are among the training sentences' own, which the trigram never saw either.
RealText share_out(std::vector<Document> documents, const RealAndFake& train,
                   const RealAndFake& dev, const NgramModel& trigram, DataRandom& random);

/// A line of over 100 words, as an unpunctuated transcript has, is cut into pieces of that many.
std::vector<WordIds> in_pieces(WordIds sentence);

Index words_in(std::span<const WordIds> sentences);

}  // namespace reel
