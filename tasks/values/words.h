#pragma once

// A span as the words that the grammar's rules match.

#include <string>
#include <string_view>
#include <vector>

namespace reel::values {

// The roles that a word can have, as bits. One word may have several.
inline constexpr unsigned kNumber = 1 << 0;
inline constexpr unsigned kWhole = 1 << 1;    ///< a number with no fraction, up to a million
inline constexpr unsigned kOrdinal = 1 << 2;  ///< "3rd"
inline constexpr unsigned kCount = 1 << 3;    ///< a number, or "a" or "few" before a unit
inline constexpr unsigned kScale = 1 << 4;    ///< "hundred"
inline constexpr unsigned kMonth = 1 << 5;    ///< from 1
inline constexpr unsigned kWeekday = 1 << 6;  ///< from Monday, 0
inline constexpr unsigned kUnit = 1 << 7;     ///< a TimeUnit
inline constexpr unsigned kShift = 1 << 8;    ///< "last", "this" and "next": -1, 0 and 1
inline constexpr unsigned kPart = 1 << 9;     ///< a DayPart
inline constexpr unsigned kCurrency = 1 << 10;
inline constexpr unsigned kCountable = 1 << 11;  ///< tells how many: "wife" 1, "twins" 2
inline constexpr unsigned kVague = 1 << 12;      ///< leaves a number open: "or", "over"

enum class TimeUnit { minute, hour, day, week, fortnight, month, quarter, year };
enum class DayPart { morning, afternoon, evening, night };

struct Lexeme {
  std::string_view text;  ///< in lower case, and the first of its spellings in the lexicon
  unsigned roles = 0;
  double value = 0;
  bool is_plural = false;        ///< a unit, as in "days", or "nights"
  int digits = 0, decimals = 0;  ///< of a number in figures, before and after its point

  bool is(unsigned role) const { return (roles & role) != 0; }
  int whole() const { return static_cast<int>(value); }
};

/// Has no roles, if the lexicon lacks it.
Lexeme look_up(std::string_view word);

/// Makes one word of each number that is spelt in several, such as "two hundred and five".
void join_numbers(std::vector<Lexeme>& words);

class Phrase {
 public:
  /// No value takes more; a longer text has no words.
  static constexpr std::size_t kMostWords = 32;

  explicit Phrase(std::string_view text);
  Phrase(const Phrase&) = delete;
  Phrase& operator=(const Phrase&) = delete;

  const std::vector<Lexeme>& words() const { return words_; }

 private:
  std::string folded_;  // which the words view
  std::vector<Lexeme> words_;
};

}  // namespace reel::values
