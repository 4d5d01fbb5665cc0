#pragma once

#include <reel/tasks/text/vocabulary.h>

#include <cstdint>

#include "intent/terms.h"

namespace reel {

struct LabelledText {
  std::string_view text;
  std::vector<int> intents;
};

/// A linear support vector machine for each intent, over a text's terms. It needs far fewer
/// examples than a network does, and it makes other mistakes.
struct LinearIntents {
  /// Each intent's name serves as one more example of it.
  static LinearIntents learn(std::span<const LabelledText> examples, const Vocabulary& intents,
                             bool multi_label, std::uint64_t seed);

  /// [intents] about 1 for a text like an intent's examples, and -1 for one like the others'.
  std::vector<float> margins(std::span<const Token> tokens) const;

  /// Throws unless the arrays agree, for this many intents.
  void check(int intent_count) const;

  /// One of several intents often rests on a keyword, whatever else the text holds. A lone intent
  /// rests on the whole text, and unfamiliar words should lower its margin.
  bool multi_label = false;
  TermIndex terms;
  std::vector<float> biases;  ///< [intents]
  // Most weights are zero. Term i's others run from starts[i] to starts[i + 1].
  std::vector<int> starts, intents;
  std::vector<float> weights;
};

}  // namespace reel
