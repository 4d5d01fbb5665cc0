// A header that names a text column and a label column, then an example a line, with tabs between.

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <array>

#include "data/format.h"
#include "data/lines.h"

namespace reel {
namespace {

constexpr std::array<std::string_view, 4> kTextNames = {"text", "utterance", "sentence", "query"};
constexpr std::array<std::string_view, 3> kLabelNames = {"label", "intent", "category"};
constexpr std::size_t kMostTitleLines = 10;

struct Header {
  std::size_t row;                         // among the filled lines
  std::vector<std::size_t> texts, labels;  // the columns with such names
  std::size_t columns;
};

std::optional<Header> find_header(const TextFile& file, std::span<const Line> lines) {
  for (std::size_t row = 0; row < std::min(lines.size(), kMostTitleLines); ++row) {
    const std::vector<std::string> cells = tab_cells(file, lines[row]);
    Header header{.row = row, .columns = cells.size()};
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (std::ranges::count(kTextNames, fold(cells[column])) > 0) header.texts.push_back(column);
      if (std::ranges::count(kLabelNames, fold(cells[column])) > 0) header.labels.push_back(column);
    }
    if (!header.texts.empty() && !header.labels.empty()) return header;
  }
  return std::nullopt;
}

std::vector<Example> read_tsv(const TextFile& file, const ReadOptions& options) {
  const std::vector<Line> lines = filled_lines(file);
  const std::optional<Header> header = find_header(file, lines);
  if (!header)
    throw Error("{}: expected a header with text and label, and a tab between them",
                file.place(lines.front().number));
  if (header->texts.size() > 1 || header->labels.size() > 1) {
    throw Error("{}: it is ambiguous which column has the {}; rename one",
                file.place(lines[header->row].number), header->texts.size() > 1 ? "text" : "label");
  }
  if (header->row > 0)
    options.warn(fmt::format("passed over {}: it stands above the header",
                             file.place(lines.front().number)));

  std::vector<Example> examples;
  for (const Line& line : std::span(lines).subspan(header->row + 1)) {
    if (line.text == lines[header->row].text) continue;  // of a file that was joined on
    std::vector<std::string> cells = tab_cells(file, line);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (cells.size() > header->columns) {
      throw Error("{}: has {} columns, but the header has {}", file.place(line.number),
                  cells.size(), header->columns);
    }
    cells.resize(header->columns);
    std::string& text = cells[header->texts[0]];
    const std::string& label = cells[header->labels[0]];
    if (text.empty() || label.empty())
      throw Error("{}: has no {}", file.place(line.number), text.empty() ? "text" : "label");
    examples.push_back(
        {.text = std::move(text), .intents = {normalize(label)}, .place = file.place(line.number)});
  }
  return examples;
}

}  // namespace

// The ending settles nothing: CoNLL tables are often called .tsv too.
Format tsv_format() {
  return {
      .name = "tsv",
      .summary = "a header with text and label, then a tab between the two on each line",
      .matches_name = [](const std::filesystem::path&) { return false; },
      .matches_content =
          [](const TextFile& file) { return find_header(file, opening_lines(file)).has_value(); },
      .read = read_tsv};
}

}  // namespace reel
