#include <reel/tasks/report/report.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>

#include "text/controls.h"

namespace reel {
namespace {

constexpr std::size_t kLineWidth = 80;

std::string underlined(std::string_view title, char line) {
  const std::string text = with_controls_escaped(title);
  return fmt::format("{}\n{}\n", text, std::string(display_width(text), line));
}

std::string text_of(const Heading& heading) { return underlined(heading.text, '-'); }
std::string text_of(const LinePlot& /*plot*/) { return ""; }

std::string text_of(const Paragraph& paragraph) {
  std::string text;
  std::size_t column = 0;
  for (const Token& word : tokenize(paragraph.text, Splitting::white_space)) {
    if (column > 0 && column + 1 + display_width(word.text) > kLineWidth) column = 0;
    if (!text.empty()) text += column == 0 ? '\n' : ' ';
    text += word.text;
    column += display_width(word.text) + 1;
  }
  return text + '\n';
}

std::string text_of(const Verbatim& lines) {
  std::string text = "    ";
  for (const char c : lines.text) text += c == '\n' ? "\n    " : std::string(1, c);
  return text + '\n';
}

std::string text_of(const Table& table) {
  std::vector<std::vector<Datum>> rows = {{table.header.begin(), table.header.end()}};
  rows.append_range(table.rows);
  std::vector<std::size_t> widths(table.header.size());
  for (auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i].text = with_controls_escaped(row[i].text);  // a line break would forge a row
      widths[i] = std::max(widths[i], display_width(row[i].text));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - display_width(row[i].text), ' ');
      text.append("  ").append(table.holds_numbers(i) ? gap + row[i].text : row[i].text + gap);
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

/// A character a cell, under as much of its column's label as the line has room for.
std::string text_of(const HeatMap& map) {
  constexpr std::array kAbove = {"·", "░", "▒", "▓", "█"};
  constexpr std::array kBelow = {"·", "-", "-", "=", "="};
  std::size_t margin = 0;
  for (const std::string& label : map.rows) margin = std::max(margin, display_width(label));
  std::size_t cell = 1;
  for (const std::string& label : map.columns) cell = std::max(cell, display_width(label));
  cell = cell <= 2
             ? cell
             : std::clamp<std::size_t>(
                   (kLineWidth - std::min(margin, kLineWidth)) / map.columns.size(), 2, cell + 1);

  std::string text =
      fmt::format("{}  (· 0, █ {:.2g}{})\n  {:{}} ", map.title, map.limit,
                  map.is_signed ? fmt::format(", = {:.2g}", -map.limit) : "", "", margin + 1);
  for (const std::string& label : map.columns) {
    std::string shown;
    for (const std::string_view point : code_points(label)) {
      if (display_width(shown) + display_width(point) > (cell <= 2 ? cell : cell - 1)) break;
      shown += point;
    }
    text.append(shown).append(cell - display_width(shown), ' ');
  }
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    text += fmt::format("\n  {:>{}}  ", map.rows[row], margin);
    for (const double value : map.values[row]) {
      const auto shade = std::lround(4 * std::min(1.0, std::abs(value) / map.limit));
      for (std::size_t i = 0; i < cell; ++i) text += (value < 0 ? kBelow : kAbove)[shade];
    }
  }
  return text + '\n';
}

}  // namespace

std::string to_text(const Report& report) {
  std::string text = report.title.empty() ? "" : underlined(report.title, '=');
  for (const Report::Block& block : report.blocks) {
    const std::string part = std::visit([](const auto& own) { return text_of(own); }, block);
    if (!part.empty()) text += '\n' + part;
  }
  return with_controls_escaped(text, "\n");
}

}  // namespace reel
