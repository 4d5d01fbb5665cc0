#include "values/words.h"

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>

#include "text/utf8.h"

namespace reel::values {
namespace {

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_letter(char c) { return 'a' <= c && c <= 'z'; }

/// How many characters from `at` on are of that kind.
std::size_t run_of(std::string_view text, std::size_t at, bool (*is_kind)(char)) {
  const std::string_view rest = text.substr(std::min(at, text.size()));
  return std::ranges::find_if_not(rest, is_kind) - rest.begin();
}

/// Takes "1,200.50" or "3rd" off the front. `in_series` says that it follows a point and a figure,
/// as the month of 15.03.2022 does.
Lexeme take_figures(std::string_view& text, bool in_series) {
  constexpr int kMostDigits = 15;  // that a double holds exactly
  const auto digits_after = [&](std::size_t at, char mark) {
    return at < text.size() && text[at] == mark ? run_of(text, at + 1, is_digit) : 0;
  };
  std::size_t end = run_of(text, 0, is_digit);
  if (end > 0 && end <= 3 && text[0] != '0') {
    while (digits_after(end, ',') == 3) end += 4;
  }
  std::size_t decimals = digits_after(end, '.');
  if (in_series || digits_after(end + 1 + decimals, '.') > 0) decimals = 0;
  if (decimals > 0) end += 1 + decimals;

  Lexeme word{.text = text.substr(0, std::max<std::size_t>(end, 1)),
              .decimals = static_cast<int>(decimals)};
  text.remove_prefix(word.text.size());
  const auto count = static_cast<int>(std::ranges::count_if(word.text, is_digit));
  if (count == 0 || count > kMostDigits) return {word.text, kVague};
  for (const char c : word.text)
    word.value = is_digit(c) ? 10 * word.value + (c - '0') : word.value;
  word.value /= std::pow(10, word.decimals);
  word.digits = count - word.decimals;
  word.roles = kNumber | kCount;

  const std::string_view ending = text.substr(0, run_of(text, 0, is_letter));
  if (decimals > 0 || word.value > 1e6) return word;  // too large for any field of a date
  word.roles |= kWhole;
  if (ending == "st" || ending == "nd" || ending == "rd" || ending == "th") {
    text.remove_prefix(2);
    word.roles = kOrdinal;
  }
  return word;
}

}  // namespace

Phrase::Phrase(std::string_view text) {
  constexpr std::size_t kMostBytes = 400;
  if (text.size() > kMostBytes) return;
  folded_ = fold(text);
  words_.reserve(8);
  for (std::string_view rest = trim(folded_); !rest.empty(); rest = trim(rest)) {
    const std::size_t at = rest.data() - folded_.data();
    const auto follows = [&](std::size_t back, bool (*is_kind)(char)) {
      return at >= back && is_kind(folded_[at - back]);
    };
    const bool starts_fraction =
        rest[0] == '.' && run_of(rest, 1, is_digit) > 0 &&
        (at == 0 || !std::isalnum(static_cast<unsigned char>(folded_[at - 1])));
    if (is_digit(rest[0]) || starts_fraction) {
      words_.push_back(take_figures(rest, follows(2, is_digit) && folded_[at - 1] == '.'));
    } else {
      const std::size_t letters = run_of(rest, 0, is_letter);
      words_.push_back(look_up(rest.substr(0, letters > 0 ? letters : decode(rest, 0).bytes)));
      rest.remove_prefix(letters > 0 ? letters : decode(rest, 0).bytes);
    }
  }
  join_numbers(words_);
  if (words_.size() > kMostWords) words_.clear();
}

}  // namespace reel::values
