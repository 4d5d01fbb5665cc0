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

/// A spreadsheet puts quotes round a cell and doubles those inside. Any other quote is text.
std::string unquoted(std::string_view cell) {
  if (cell.size() < 2 || !cell.starts_with('"') || !cell.ends_with('"')) return std::string(cell);
  std::string text;
  for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
    if (cell[at] == '"' && (cell[++at] != '"' || at + 1 == cell.size())) return std::string(cell);
    text += cell[at];
  }
  return std::string(trim(text));
}

}  // namespace

std::vector<Line> filled_lines(const TextFile& file) {
  std::vector<Line> lines = first_lines(file.text, file.text.size());
  const auto long_line = std::find_if(lines.begin(), lines.end(), is_too_long);
  if (long_line != lines.end()) refuse_long_line(file, long_line->number);
  return lines;
}

void refuse_long_line(const TextFile& file, int number) {
  throw Error("{}: the line is longer than the limit of {} MiB", file.place(number),
              kMaxLineBytes >> 20);
}

std::vector<Line> opening_lines(const TextFile& file) {
  constexpr std::size_t kOpeningLines = 1000;
  std::vector<Line> lines = first_lines(file.text, kOpeningLines);
  lines.erase(std::find_if(lines.begin(), lines.end(), is_too_long), lines.end());
  return lines;
}

std::vector<std::string> tab_cells(const TextFile& file, const Line& line) {
  const std::string_view text = file.text;
  const auto first = static_cast<std::size_t>(line.text.data() - text.data());
  const std::size_t end = first + line.text.size();
  std::vector<std::string> cells;
  for (std::size_t at = text.rfind('\n', first) + 1; at < end;) {
    const std::string_view cell =
        text.substr(at, text.substr(at, end - at).find('\t')).substr(0, end - at);
    cells.push_back(unquoted(trim(cell)));
    at += cell.size() + 1;
  }
  return cells;
}

void split_fields(std::string_view text, std::string_view separators,
                  std::vector<std::string_view>& fields) {
  fields.clear();
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    fields.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += fields.back().size();
  }
}

std::string excerpt(std::string_view text) {
  constexpr int kCodePoints = 40;
  const std::string_view start = substring(text, 0, kCodePoints);
  return fmt::format("{:?}{}", start, start.size() < text.size() ? "..." : "");
}

}  // namespace reel
