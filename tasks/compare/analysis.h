#pragma once

#include <reel/tasks/compare/compare.h>

#include "compare/sentence.h"

namespace reel {

struct AnalysedData {
  Vocabulary words = new_word_list();
  std::vector<AnalysedSentence> train, dev, test;
};

/// Counts come from the trigram's own text, which holds none of these sentences' documents.
AnalysedData analyse(const TrigramFolder& folder, const CompareOptions& options,
                     const ModelListener& listener);

}  // namespace reel
