#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/nlu/settings.h>

#include <span>

#include "data/labelled.h"
#include "nlu/sentences.h"
#include "slots/known_values.h"
#include "slots/patterns.h"
#include "slots/slot_values.h"
#include "slots/tag_set.h"

namespace reel {

/// All that turns text and labels into a model's numbers.
struct Lexicon {
  Splitting splitting;
  Features features;
  Vocabulary intents;
  bool multi_label = false;  ///< a text has any number of intents, not just one
  TagSet tags;
  KnownValues values;
  Patterns patterns;
  SlotValues slot_values;

  /// Throws if the examples have nothing to learn. The listener hears of hints that cannot be used.
  static Lexicon learn(std::span<const Example> examples, const Architecture& architecture,
                       const Hints& hints = {}, const ModelListener& listener = {});

  bool has_intents() const { return intents.size() > 0; }
  bool has_slots() const { return tags.size() > 1; }
  /// Whether the example says what its intents are, even if there are none.
  bool is_classified(const Example& example) const {
    return reel::is_classified(example, multi_label);
  }
  /// Without those that it lacks.
  std::vector<int> intents_of(const Example& example) const;

  /// Whether any of it is a known value, or matches a pattern.
  bool has_marks(std::string_view text, std::span<const Token> tokens) const;

  /// Appends a sentence without labels, and returns its tokens.
  std::vector<Token> encode(std::string_view text, Sentences& to, BagCache& cache) const;
  /// With their labels. Each distinct word is encoded once, and counted.
  /// `learned` says that these are the examples that the lexicon was learned from.
  Sentences encode(std::span<const Example> examples, bool learned) const;

 private:
  std::vector<Marks> mark(std::string_view text, std::span<const Token> tokens,
                          std::vector<TokenSpan> own, std::vector<int>& ids) const;
};

}  // namespace reel
