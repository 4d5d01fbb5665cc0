#include "data/lines.h"

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/limits.h"
#include "text/utf8.h"

namespace reel {
namespace {

std::vector<Line> first_lines(std::string_view text, std::size_t count) {
  std::vector<Line> lines;
  int number = 1;
  for (std::size_t at = 0; at < text.size() && lines.size() < count; ++number) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    const std::string_view line = trim(text.substr(at, end - at));
    if (!line.empty()) lines.push_back({line, number});
    at = end + 1;
  }
  return lines;
}

bool is_too_long(const Line& line) { return line.text.size() > kMaxLineBytes; }

}  // namespace

std::vector<Line> filled_lines(const TextFile& file) {
  std::vector<Line> lines = first_lines(file.text, file.text.size());
  const auto long_line = std::find_if(lines.begin(), lines.end(), is_too_long);
  if (long_line != lines.end()) {
    throw Error("{}: the line is longer than the limit of {} MiB", file.place(long_line->number),
                kMaxLineBytes >> 20);
  }
  return lines;
}

std::vector<Line> opening_lines(const TextFile& file) {
  constexpr std::size_t kOpeningLines = 1000;
  std::vector<Line> lines = first_lines(file.text, kOpeningLines);
  lines.erase(std::find_if(lines.begin(), lines.end(), is_too_long), lines.end());
  return lines;
}

std::string excerpt(std::string_view text) {
  constexpr int kCodePoints = 40;
  const std::string_view start = substring(text, 0, kCodePoints);
  return fmt::format("{:?}{}", start, start.size() < text.size() ? "..." : "");
}

}  // namespace reel
