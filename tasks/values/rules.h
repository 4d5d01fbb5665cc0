#pragma once

// A grammar is a table of rules. A rule's pattern matches a few words, and its action notes what
// they say in a struct of parts. A text is read if rules cover all of it and no part is said twice.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <span>

#include "values/words.h"

namespace reel::values {

using Words = std::span<const Lexeme>;

inline bool is_vague(Words words) {
  return std::ranges::any_of(words, [](const Lexeme& word) { return word.is(kVague); });
}

/// The words that a pattern's <roles> matched, in order.
using Captures = std::array<Lexeme, 4>;

/// Items are parted by spaces: a `word`, `one|of|these` or a `<role>`. A final `?` makes a word
/// optional. The roles are those of words.h, and <day> is a whole number or an ordinal.
class WordPattern {
 public:
  WordPattern(const char* items);  // NOLINT(google-explicit-constructor): tables hold bare text

  /// How many words at the front it matches, or 0.
  std::size_t match(Words words, Captures& captures) const;

 private:
  struct Item {
    unsigned roles = 0;
    std::vector<std::string_view> words;
    bool optional = false;
  };

  std::vector<Item> items_;
};

template <class Parts>
struct Rule {
  WordPattern pattern;
  /// Returns false if the words make no sense so. Without one, they are passed over.
  bool (*action)(Parts&, const Captures&) = nullptr;
};

template <class Parts>
using Rules = std::vector<Rule<Parts>>;

/// Sets a part, unless it is set already.
template <class T, class Value>
bool set_once(std::optional<T>& part, const Value& value) {
  if (part) return false;
  part = value;
  return true;
}

/// The first way to cover the words, trying the rules in their order.
template <class Parts>
std::optional<Parts> parse(Words words, const Rules<Parts>& rules, const Parts& so_far = {}) {
  if (words.empty()) return so_far.is_whole() ? std::optional(so_far) : std::nullopt;
  Captures captures;
  for (const auto& [pattern, action] : rules) {
    const std::size_t taken = pattern.match(words, captures);
    if (taken == 0) continue;
    Parts parts = so_far;
    // Words that say nothing have no second reading, which keeps the search short.
    if (action == nullptr) return parse(words.subspan(taken), rules, parts);
    if (!action(parts, captures)) continue;
    if (auto whole = parse(words.subspan(taken), rules, parts)) return whole;
  }
  return std::nullopt;
}

}  // namespace reel::values
