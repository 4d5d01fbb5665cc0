#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/text_file.h"

namespace reel {

struct Line {
  std::string_view text;  ///< trimmed, and never empty
  int number = 0;         ///< from 1; a gap in the numbers is a blank line
};

/// The lines that are not blank. Throws if one is over the limit.
std::vector<Line> filled_lines(const TextFile& file);

/// The first of them, enough to tell a format by. It stops before a line that is over the limit.
std::vector<Line> opening_lines(const TextFile& file);

/// `text` quoted, escaped and cut short, to stand in a one-line message.
std::string excerpt(std::string_view text);

}  // namespace reel
