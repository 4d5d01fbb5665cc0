#pragma once

#include <reel/tasks/data/example.h>
#include <reel/tasks/nlu/settings.h>

#include <span>

#include "nlu/sentences.h"
#include "slots/known_values.h"
#include "slots/tag_set.h"

namespace reel {

/// All that turns text and labels into a model's numbers.
struct Lexicon {
  Splitting splitting;
  Features features;
  Vocabulary intents;
  TagSet tags;
  KnownValues values;

  /// Throws if the examples have nothing to learn.
  static Lexicon learn(std::span<const Example> examples, const Architecture& architecture);

  bool has_intents() const { return intents.size() > 0; }
  bool has_slots() const { return tags.size() > 1; }

  /// Appends a sentence without labels, and returns its tokens.
  std::vector<Token> encode(std::string_view text, Sentences& to) const;
  /// With their labels. Each distinct word is encoded once, and counted.
  /// `learned` says that these are the examples that the lexicon was learned from.
  Sentences encode(std::span<const Example> examples, bool learned) const;
};

}  // namespace reel
