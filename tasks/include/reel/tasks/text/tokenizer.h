#pragma once

#include <string_view>
#include <vector>

namespace reel {

enum class Splitting {
  white_space,  ///< for text that comes already split, as benchmarks do
  words,        ///< for text as people type it: "5kg" and "Nora's" hold slots too
};

struct Token {
  std::string_view text;  ///< a view of the input
  int start = 0;          ///< in code points
  int end = 0;            ///< exclusive

  bool operator==(const Token&) const = default;
};

/// Splits at Unicode white space. `words` also parts letters from digits, gives each punctuation
/// mark, symbol, emoji and character of an unspaced script a token of its own, and takes invisible
/// characters such as a stray BOM for space. It never cuts a grapheme cluster.
/// Throws on invalid UTF-8.
std::vector<Token> tokenize(std::string_view text, Splitting splitting);

/// Whether a token of Splitting::words is a run of letters or of digits.
bool is_run(std::string_view token);

}  // namespace reel
