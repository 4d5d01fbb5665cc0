#pragma once

#include <reel/tasks/data/example.h>

namespace reel {

/// One way to rewrite a symbol.
struct Production {
  std::string text;
  int count = 0;
  double probability = 0;               ///< among its symbol's productions
  std::vector<Production> productions;  ///< of the symbol that it names; the commonest first
};

/// The probabilistic grammar that tagged examples make up.
struct Grammar {
  /// Each has its templates: texts in lower case with `{slot}` for each span, and other braces
  /// doubled.
  std::vector<Production> intents;
  /// Each has its values, and a value that was said in other words has those.
  std::vector<Production> slots;
};

/// An example counts under each of its intents, or else under "(none)".
Grammar induce_grammar(std::span<const Example> examples);

/// With the `most` commonest productions of each symbol.
std::string describe(const Grammar& grammar, std::size_t most);

}  // namespace reel
