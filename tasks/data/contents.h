#pragma once

#include <reel/kernels/error.h>
#include <reel/tasks/data/example.h>

#include <string>
#include <vector>

namespace reel {

/// An error in a file that the user named, but only a warning for one found in a folder.
class NoExamples : public Error {
 public:
  using Error::Error;
};

/// Counts what happens by its kind, so that a thousand cases make one line.
struct NoteCounts {
  struct Kind {
    std::string what, first_place;
    std::size_t count = 0;
  };

  void add(std::string_view what, std::string_view place, std::size_t count = 1);

  std::vector<Kind> kinds;
};

/// What a reader finds in one file.
struct Contents {
  /// Makes a file's example keep `Example`'s promises, and notes what that costs. Its spans must
  /// lie within its text.
  void add(Example example, std::string split = "");

  std::vector<Example> examples;
  Hints hints;
  std::vector<std::string> splits;  ///< of each example given to `add`; empty where it has none
  NoteCounts notes;                 ///< become warnings
};

bool is_empty(const Hints& hints);

/// Keeps the first of each.
void remove_repeats(std::vector<std::string>& names);

int length_of(std::string_view text);  ///< in code points

/// Drops the white space at the text's ends, and moves the spans with it.
void trim_text(Example& example);

}  // namespace reel
