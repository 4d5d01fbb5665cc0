#pragma once

#include <reel/tasks/retriever/retriever.h>

#include "encoder/encoder_parts.h"
#include "retriever/span_search.h"
#include "slots/slot_values.h"

namespace reel {

/// What a Retriever's file holds.
struct Memory {
  std::shared_ptr<const EncoderParts> encoder;
  RetrieverSettings settings;
  std::vector<Example> examples;  ///< sorted
  SlotValues slot_values;
  std::vector<float> texts;  ///< [examples, width]
  std::vector<float> words;  ///< [words of the tagged examples, width] if there are any spans
  double floor = -1;         ///< a text falls back if no example is as near as this
};

/// What a Retriever is: its memory, made ready to search.
struct RetrieverParts {
  /// Throws if the vectors do not match the examples.
  explicit RetrieverParts(Memory given);

  bool has_slots() const { return !spans.known().empty(); }
  /// The cosines of [rows, width] vectors of length 1, as [rows, examples] or [rows, words].
  static std::vector<float> cosines(Context& context, const Parameter& bank,
                                    std::span<const float> vectors);

  Memory memory;
  Labels labels;
  Vocabulary intents;
  std::vector<std::vector<int>> intents_of;  ///< of each example
  std::vector<bool> votes;                   ///< likewise: whether it has a say on intents
  std::vector<Index> first_words;            ///< likewise: its place among the words
  SpanSearch spans;
  Context context;
  std::optional<Parameter> texts, words;  ///< [width, count], frozen
};

}  // namespace reel
