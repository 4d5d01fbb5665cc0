#pragma once

#include <string>
#include <string_view>
#include <vector>

// These take UTF-8, and throw where what they read is not.

namespace reel {

/// The form under which a word is looked up: NFKC, case folded, curly quotes made straight.
/// Never empty unless `word` is.
std::string fold(std::string_view word);

/// NFC, so that an accent compares equal however it was typed.
std::string normalize(std::string_view word);

/// Code points [start, end) of `text`, cut short where the text ends.
std::string_view substring(std::string_view text, int start, int end);

/// One view of `text` for each of its code points.
std::vector<std::string_view> code_points(std::string_view text);

/// The columns that it takes on a terminal, where a Chinese character takes two.
std::size_t display_width(std::string_view text);

/// `none` has no cased letter. A lone capital is `title`.
enum class Casing { none, lower, title, upper, mixed };

Casing casing(std::string_view word);

/// What an unseen word shares with its kind: "10:30pm" gives "00.00a". A digit gives '0' (at most
/// six in a row), a run of letters 'a', a punctuation mark '.', and any other symbol '$'.
std::string shape(std::string_view folded_word);

}  // namespace reel
