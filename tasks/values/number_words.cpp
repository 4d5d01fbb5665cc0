// Numbers that take several words. A number ends where the next word could not add to it, so
// "seven twenty five" is 7 and 25.

#include <cmath>
#include <span>
#include <utility>

#include "values/words.h"

namespace reel::values {
namespace {

class NumberReader {
 public:
  explicit NumberReader(std::span<const Lexeme> words) : words_(words) {}

  /// How many words the number at the front takes: 0 if there is none.
  std::size_t read() {
    if ((ahead(0).text == "oh" || ahead(0).text == "o") && is_digit_word(ahead(1))) {
      group_ = ahead(1).value;
      return 2;
    }
    if (ahead(0).text == "half" && ahead(1).text == "a" && ahead(2).is(kScale)) {
      take(2, 0.5);
    } else if ((ahead(0).is(kCount) && !ahead(0).is(kVague) && ahead(1).is(kScale)) ||
               ahead(0).is(kNumber)) {
      room_ = room_after(ahead(0));
      take(1, ahead(0).value);
    } else if (ahead(0).is(kScale)) {
      group_ = 1;
    } else {
      return 0;
    }
    while (!is_ordinal_ && (take_scale() || take_part() || take_fraction())) {
    }
    return at_;
  }

  Lexeme number() const {
    const double value = total_ + group_;
    if (is_ordinal_) return {"", value <= 1e6 ? kOrdinal : kVague, value};
    const bool is_whole = value == std::floor(value) && value <= 1e6;
    return {"", kNumber | kCount | (is_whole ? kWhole : 0U), value};
  }

 private:
  static bool is_digit_word(const Lexeme& word) {
    return word.is(kWhole) && word.digits == 0 && word.value < 10;
  }
  static double room_after(const Lexeme& word) {
    return word.digits + word.decimals == 0 && word.value >= 20 ? 10 : 0;
  }

  Lexeme ahead(std::size_t count) const {
    return at_ + count < words_.size() ? words_[at_ + count] : Lexeme{};
  }
  void take(std::size_t count, double value) {
    at_ += count;
    group_ += value;
  }

  bool take_scale() {
    const Lexeme word = ahead(0);
    if (!word.is(kScale) || group_ == 0) return false;
    if (word.value < 1000 ? group_ >= 100 : word.value >= last_scale_) return false;
    group_ *= word.value;
    if (word.value >= 1000) {
      total_ += std::exchange(group_, 0);
      last_scale_ = word.value;
    }
    room_ = word.text == "dozen" ? 0 : word.value;
    ++at_;
    return true;
  }

  /// The "five" of "twenty-five" or of "a hundred and five".
  bool take_part() {
    const bool joined = ahead(0).text == "-" || (ahead(0).text == "and" && room_ >= 100);
    const Lexeme word = ahead(joined ? 1 : 0);
    if (!word.is(kWhole | kOrdinal) || word.value == 0 || word.value >= room_) return false;
    if (word.digits > 0 && (room_ < 100 || ahead(0).text == "-")) return false;
    is_ordinal_ = word.is(kOrdinal);
    room_ = room_after(word);
    take(joined ? 2 : 1, word.value);
    return true;
  }

  bool take_fraction() {
    if (ahead(0).text == "and" && ahead(1).text == "a" && ahead(2).text == "half") {
      take(3, words_[at_ - 1].is(kScale) ? words_[at_ - 1].value / 2 : 0.5);
    } else if (ahead(0).text == "point" && is_digit_word(ahead(1))) {
      ++at_;
      for (int place = 1; is_digit_word(ahead(0)) || ahead(0).text == "oh"; ++place)
        take(1, ahead(0).value / std::pow(10, place));
    } else {
      return false;
    }
    room_ = 0;
    return true;
  }

  std::span<const Lexeme> words_;
  std::size_t at_ = 0;
  double total_ = 0, group_ = 0;  // up to the last thousand or million, and since
  double room_ = 0;               // a further part must be below this
  double last_scale_ = HUGE_VAL;
  bool is_ordinal_ = false;
};

}  // namespace

void join_numbers(std::vector<Lexeme>& words) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < words.size();) {
    if (words[at].text == "a" && at + 1 < words.size() && words[at + 1].is(kCount) &&
        !words[at + 1].is(kNumber))
      ++at;  // "a couple" and "a few" are one word each
    NumberReader reader(std::span<const Lexeme>{words}.subspan(at));
    const std::size_t taken = reader.read();
    const bool is_joined = taken > 1 || (taken == 1 && words[at].is(kScale));
    words[kept++] = is_joined ? reader.number() : words[at];
    at += std::max<std::size_t>(taken, 1);
  }
  words.resize(kept);
}

}  // namespace reel::values
