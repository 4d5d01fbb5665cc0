#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reel {

struct SpokenWord {
  std::string text;  ///< folded
  int start = 0;     ///< in code points of the text as given
  int end = 0;       ///< exclusive
};

/// Words as a recogniser writes them: in lower case, with no punctuation or symbols but an
/// apostrophe inside a word. "We've 5kg, well-known!" gives we've, 5kg, well and known.
/// The marks <s> and </s> are no words. Throws on invalid UTF-8.
std::vector<SpokenWord> spoken_words(std::string_view text);

}  // namespace reel
