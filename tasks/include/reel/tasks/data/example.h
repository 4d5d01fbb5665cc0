#pragma once

#include <reel/tasks/values/value.h>

#include <compare>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reel {

/// The intent of text that has none of a model's own. Data may use it too, for such examples.
inline constexpr std::string_view kOutOfScope = "nlu_fallback";

/// A labelled stretch of text. Offsets count code points of the text as given; `end` is exclusive.
struct Span {
  int start = 0;
  int end = 0;
  std::string label;        ///< its type
  std::string role, group;  ///< as in Rasa; usually empty
  std::string value;        ///< what it stands for, if that is not its own text
  std::string canonical;    ///< JSON, for a typed value such as a date; usually empty

  auto operator<=>(const Span&) const = default;
};

/// What every reader yields, whatever the file's format.
struct Example {
  std::string text;                  ///< UTF-8
  std::vector<std::string> intents;  ///< distinct; empty when the data names none
  std::vector<Span> spans;           ///< in order, without overlaps
  bool tagged = false;               ///< whether `spans` was given, so that none means "no slots"
  std::string place;                 ///< "file:line", for messages
  /// Whether the format gives each example a set of intents, so that none means "no intents".
  bool has_intent_set = false;
  /// Its other slots and their values, where the data gives no offsets. It is then not `tagged`.
  std::vector<Span> frame;
  std::optional<Moment> now;  ///< when it was said, which its values count from
};

/// What data says about slots beside its examples.
struct Hints {
  struct Synonym {
    std::string type;  ///< of slot; empty for any
    std::string text, value;
  };
  struct List {
    std::string name;  ///< usually a slot's type
    std::vector<std::string> entries;
  };
  struct Pattern {
    std::string name;  ///< usually a slot's type
    std::string regex, place;
  };

  std::vector<Synonym> synonyms;
  std::vector<List> lists;
  std::vector<Pattern> patterns;

  // These overrule what the examples' values would teach.
  std::map<std::string, ValueType> value_types;  ///< by slot
  std::optional<bool> day_first;
};

/// What a model can answer, or data asks of one. It may have either kind or both.
struct Labels {
  std::vector<std::string> intents, slot_types;
  bool multi_label = false;  ///< a text has any number of the intents
};

/// Each list is sorted.
Labels labels_of(std::span<const Example> examples);

/// Its frame, and then its spans without their offsets. Each has a value or a canonical one.
std::vector<Span> frame_of(const Example& example);

/// Into an order that does not depend on how they came.
void sort_examples(std::span<Example> examples);

std::vector<std::string_view> texts_of(std::span<const Example> examples);

struct Dataset {
  std::vector<Example> examples;
  Hints hints;
};

}  // namespace reel
