// CSV and TSV: a column of texts and a column of labels, usually under a header.

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/format.h"
#include "data/labels.h"
#include "data/lines.h"
#include "data/table_rows.h"
#include "text/utf8.h"

namespace reel {
namespace {

constexpr std::size_t kOpeningRows = 20;  // among which the header stands
constexpr std::string_view kJoiners = ",;|#+";
constexpr std::string_view kDelimiters = "\t;,|";  // a comma is the likelier to be text

using Columns = std::vector<std::size_t>;

struct Layout {
  char delimiter = ',';
  TableRow first;  ///< the header, or else the first example
  bool has_header = true;
  Columns texts, labels, splits;  ///< the candidates
};

std::optional<std::size_t> column_number(const std::string& option) {
  const std::optional<int> number = number_in<int>(option);
  if (number && *number < 1) throw Error("columns count from 1, so there is no column {}", option);
  return number ? std::optional<std::size_t>(*number - 1) : std::nullopt;
}

Columns columns_named(const TableRow& row, const ColumnNames& names) {
  Columns columns;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (std::ranges::count(names, fold(row.cells[column])) > 0) columns.push_back(column);
  }
  return columns;
}

Columns find_columns(const TableRow& row, const std::string& option, const ColumnNames& usual) {
  if (const std::optional<std::size_t> column = column_number(option)) {
    return *column < row.cells.size() ? Columns{*column} : Columns{};
  }
  const std::string name = fold(trim(option));
  return columns_named(row, name.empty() ? usual : ColumnNames{name});
}

std::vector<TableRow> opening_rows(const TextFile& file, char delimiter) {
  std::vector<TableRow> rows;
  TableRows source(file, delimiter);
  for (std::optional<TableRow> row; rows.size() < kOpeningRows && (row = source.next());) {
    rows.push_back(std::move(*row));
  }
  return rows;
}

std::optional<Layout> layout_under(const TableRow& row, char delimiter,
                                   const ReadOptions& options) {
  Layout layout{.delimiter = delimiter,
                .first = row,
                .texts = find_columns(row, options.text_column, text_names()),
                .labels = find_columns(row, options.label_column, label_names()),
                .splits = columns_named(row, split_names())};
  if (layout.texts.empty() || layout.labels.empty()) return std::nullopt;
  // Numbers fit any row, so then only a usual name shows that this is the header.
  if (column_number(options.text_column) && column_number(options.label_column) &&
      std::ranges::count(columns_named(row, text_names()), layout.texts[0]) == 0 &&
      std::ranges::count(columns_named(row, label_names()), layout.labels[0]) == 0) {
    return std::nullopt;
  }
  return layout;
}

/// Takes the delimiter that makes the most rows as wide as the first.
std::optional<Layout> layout_by_numbers(const TextFile& file, std::string_view delimiters,
                                        const ReadOptions& options) {
  const std::optional<std::size_t> text = column_number(options.text_column);
  const std::optional<std::size_t> label = column_number(options.label_column);
  if (!text || !label) return std::nullopt;
  std::optional<Layout> best;
  std::ptrdiff_t most = 0;
  for (const char delimiter : delimiters) {
    const std::vector<TableRow> rows = opening_rows(file, delimiter);
    if (rows.empty() || rows[0].cells.size() <= std::max(*text, *label)) continue;
    const auto even = std::ranges::count(rows, rows[0].cells.size(),
                                         [](const TableRow& row) { return row.cells.size(); });
    if (even <= most) continue;
    most = even;
    best = Layout{delimiter, rows[0], false, {*text}, {*label}};
  }
  return best;
}

std::optional<Layout> find_layout(const TextFile& file, const ReadOptions& options) {
  const std::optional<char> declared = declared_delimiter(file);
  const std::string delimiters = declared ? std::string(1, *declared) : std::string(kDelimiters);
  std::optional<Layout> highest;
  for (const char delimiter : delimiters) {
    for (const TableRow& row : opening_rows(file, delimiter)) {
      if (highest && highest->first.line <= row.line) break;
      if (std::optional<Layout> layout = layout_under(row, delimiter, options)) highest = layout;
    }
  }
  return highest ? highest : layout_by_numbers(file, delimiters, options);
}

Layout checked_layout(const TextFile& file, const ReadOptions& options) {
  const std::optional<Layout> layout = find_layout(file, options);
  if (!layout) {
    const auto wanted = [](const std::string& option, std::string_view usual) {
      return excerpt(option.empty() ? usual : option);
    };
    const std::string_view text = trim(file.text);
    throw NoExamples(
        "{}: found no columns {} and {} in {}; --text-column and --label-column take a name in "
        "the header or a number from 1",
        file.place(1), wanted(options.text_column, "text"), wanted(options.label_column, "label"),
        excerpt(text.substr(0, text.find('\n'))));
  }
  const std::string place = file.place(layout->first.line);
  if (layout->texts.size() > 1 || layout->labels.size() > 1) {
    throw Error("{0}: it is ambiguous which column has the {1}; --{1}-column names it", place,
                layout->texts.size() > 1 ? "text" : "label");
  }
  if (layout->texts == layout->labels) {
    throw Error("{}: column {} cannot be both text and label", place, layout->texts[0] + 1);
  }
  return *layout;
}

void add_row(TableRow& row, const Layout& layout, const TextFile& file, const ReadOptions& options,
             Contents& contents) {
  const std::string place = file.place(row.line);
  const std::size_t width = layout.first.cells.size();
  if (row.too_long) refuse_long_line(file, row.line);
  if (row.broken) {
    throw Error("{}: a cell opens with a quote but does not end with one; inside it, write \"\"",
                place);
  }
  if (row.cells.size() > width) {
    throw Error("{}: has {} columns, but line {} has {}; put quotes round a cell that holds {:?}",
                place, row.cells.size(), layout.first.line, width, layout.delimiter);
  }
  row.cells.resize(width);
  Example example{
      .text = row.cells[layout.texts[0]], .place = place, .has_intent_set = options.multi_label};
  const std::string label = normalize(row.cells[layout.labels[0]]);
  if (example.text.empty()) throw Error("{}: has no text", place);
  if (label.empty() && !options.multi_label) throw Error("{}: has no label", place);
  example.intents = options.multi_label ? split_label(label, kJoiners) : std::vector{label};
  const bool has_split = layout.splits.size() == 1 && layout.splits != layout.labels;
  contents.add(std::move(example), has_split ? row.cells[layout.splits[0]] : "");
}

/// A header with unusual names shows as a label that no other row has.
void check_first_is_example(Contents& contents) {
  const std::vector<Example>& all = contents.examples;
  if (all.size() > 2 && std::ranges::count(all, all[0].intents, &Example::intents) == 1) {
    contents.notes.add("read as an example; if it is a header, give the columns by name",
                       all[0].place);
  }
}

Contents read_table(const TextFile& file, const ReadOptions& options) {
  const Layout layout = checked_layout(file, options);
  Contents contents;
  TableRows rows(file, layout.delimiter);
  while (std::optional<TableRow> row = rows.next()) {
    if (row->line < layout.first.line) {
      contents.notes.add("it stands above the header, and is passed over", file.place(row->line));
    } else if (!layout.has_header || row->cells != layout.first.cells) {  // joined files repeat it
      add_row(*row, layout, file, options, contents);
    }
  }
  if (!layout.has_header) check_first_is_example(contents);
  return contents;
}

template <char delimiter>
Output write_table(Dataset& data, NoteCounts& losses) {
  std::string bytes = fmt::format("text{}label\n", delimiter);
  std::erase_if(data.examples, [&](Example& example) {
    if (example.text == "text" && example.intents[0] == "label") {
      losses.add("examples that would read as the header, left out", example.place);
      return true;
    }
    if (delimiter == '\t' && example.text.contains('\t')) {
      std::ranges::replace(example.text, '\t', ' ');
      losses.add("texts with tabs, which became spaces", example.place);
    }
    bytes += table_cell(example.text, delimiter) + delimiter +
             table_cell(example.intents[0], delimiter) + '\n';
    return false;
  });
  return {{.bytes = std::move(bytes)}};
}

}  // namespace

// The ending settles nothing: CoNLL tables are often called .tsv too.
Format tsv_format() {
  return {.name = "tsv",
          .summary = "a text column and a label column, with tabs between",
          .endings = {".tsv"},
          .matches_content =
              [](const TextFile& file, const ReadOptions& options) {
                return find_layout(file, options).has_value();
              },
          .read = read_table,
          .joiners = kJoiners,
          .room = {.intents = Room::Intents::one, .text = Room::Text::trimmed},
          .write = write_table<'\t'>};
}

Format csv_format() {
  Format format = tsv_format();
  format.name = "csv";
  format.summary = "the same with commas or semicolons";
  format.endings = {".csv"};
  format.matches_name = [](const std::filesystem::path& name) { return ending_of(name) == ".csv"; };
  format.matches_content = nullptr;  // tsv's finds every delimiter
  format.write = write_table<','>;
  return format;
}

}  // namespace reel
