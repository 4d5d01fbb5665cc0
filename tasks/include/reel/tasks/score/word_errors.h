#pragma once

#include <string_view>

namespace reel {

struct WordErrors {
  long errors = 0;  ///< the fewest words to replace, add or remove
  long words = 0;   ///< of the reference

  void operator+=(const WordErrors& more) {
    errors += more.errors;
    words += more.words;
  }
  double rate() const {
    return static_cast<double>(errors) / static_cast<double>(words > 0 ? words : 1);
  }
};

/// Words are parted by white space, and compared in folded form.
WordErrors word_errors(std::string_view hypothesis, std::string_view reference);

}  // namespace reel
