#pragma once

#include <reel/tasks/data/example.h>

#include "slots/synonyms.h"

namespace reel {

/// All that a model knows of what its spans stand for.
struct SlotValues {
  struct Typed {
    ValueType type;
    bool sets_value = false;  ///< the data's `value` for "two" is "2", so the model's is too
  };

  /// Throws if an example has a frame that is yet to be aligned.
  static SlotValues learn(std::span<const Example> examples, const Hints& hints);
  /// Adds what an earlier model knew, where this is silent, and takes its types and conventions.
  void inherit(const SlotValues& earlier);

  /// Sets each span's `value` and `canonical`. They are in the order of the text.
  void resolve(std::string_view text, std::span<Span> spans, Moment now) const;

  /// Which slots have types, and how dates are read. Empty if none has.
  std::string describe() const;

  std::string to_json() const;
  static SlotValues from_json(const std::string& text);

  Synonyms synonyms;
  std::map<std::string, Typed> types;  ///< by slot
  Conventions conventions;
  Synonyms listed;  ///< the data's canonical values for the texts that the grammar does not read
};

}  // namespace reel
