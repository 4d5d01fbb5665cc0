#pragma once

#include <charconv>
#include <optional>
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

[[noreturn]] void refuse_long_line(const TextFile& file, int number);

/// The first filled lines, enough to tell a format by. It stops before a line that is over the
/// limit.
std::vector<Line> opening_lines(const TextFile& file);

/// What lies between a line's tabs, trimmed and without a spreadsheet's quotes. Empty cells count,
/// except at the end.
std::vector<std::string> tab_cells(const TextFile& file, const Line& line);

/// Puts in `fields` what lies between runs of the `separators`.
void split_fields(std::string_view text, std::string_view separators,
                  std::vector<std::string_view>& fields);

/// If the whole of `text` is one.
template <class T>
std::optional<T> number_in(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// `text` quoted, escaped and cut short, to stand in a one-line message.
std::string excerpt(std::string_view text);

}  // namespace reel
