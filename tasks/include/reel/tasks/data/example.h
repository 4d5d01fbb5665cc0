#pragma once

#include <compare>
#include <string>
#include <vector>

namespace reel {

/// A labelled stretch of text. Offsets count code points of the text as given; `end` is exclusive.
struct Span {
  int start = 0;
  int end = 0;
  std::string label;

  auto operator<=>(const Span&) const = default;
};

/// What every reader yields, whatever the file's format.
struct Example {
  std::string text;                  ///< UTF-8
  std::vector<std::string> intents;  ///< empty when the data names none
  std::vector<Span> spans;           ///< in order, without overlaps
  bool tagged = false;               ///< whether `spans` was given, so that none means "no slots"
  std::string place;                 ///< "file:line", for messages
};

}  // namespace reel
