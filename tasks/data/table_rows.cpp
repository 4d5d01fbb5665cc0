#include "data/table_rows.h"

#include <csv.h>

#include <algorithm>
#include <array>

#include "data/limits.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

/// With its line end.
std::string_view first_line(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// Apostrophes before the sign count too, so that text which has its own reads back with them.
bool is_formula(std::string_view text) {
  // In some locales a spreadsheet takes the full-width signs too.
  constexpr auto kSigns =
      std::to_array<std::string_view>({"=", "+", "-", "@", "＝", "＋", "－", "＠"});
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.starts_with(sign); });
}

/// One row's worth of libcsv.
class RowParser {
 public:
  RowParser(char delimiter, unsigned char options) {
    csv_init(&parser_, options);
    csv_set_delim(&parser_, delimiter);
    csv_set_space_func(&parser_, [](unsigned char byte) { return byte == ' ' ? 1 : 0; });
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  /// The bytes in the first row of `text`, or 0 if its quotes are wrong.
  std::size_t parse(std::string_view text) {
    std::size_t size = 0;
    while (!ended_ && size < text.size()) {
      const std::string_view line = first_line(text.substr(size));
      if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this) < line.size()) {
        return 0;
      }
      size += line.size();
    }
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(&parser_, on_cell, on_end, this) == 0 ? size : 0;
  }

  std::vector<std::string> cells;

 private:
  static void on_cell(void* bytes, std::size_t size, void* self) {
    static_cast<RowParser*>(self)->cells.emplace_back(trim({static_cast<char*>(bytes), size}));
  }
  static void on_end(int /*byte*/, void* self) { static_cast<RowParser*>(self)->ended_ = true; }

  csv_parser parser_{};
  bool ended_ = false;
};

/// Two bare quotes on different lines of a TSV file look like one cell, with the tabs inside.
bool swallows_rows(const std::string& cell) { return cell.contains('\n') && cell.contains('\t'); }

}  // namespace

TableRows::TableRows(const TextFile& file, char delimiter)
    : file_(file), delimiter_(delimiter), rest_(file.text) {
  if (declared_delimiter(file)) {
    rest_.remove_prefix(first_line(rest_).size());
    ++line_;
  }
}

std::optional<TableRow> TableRows::next() {
  while (!rest_.empty()) {
    TableRow row = take_row();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    for (std::string& cell : row.cells) {
      if (cell.starts_with('\'') && is_formula(cell)) cell.erase(0, 1);
    }
    if (!row.cells.empty() || row.broken || row.too_long) return row;
  }
  return std::nullopt;
}

TableRow TableRows::take_row() {
  TableRow row{.line = line_};
  const std::string_view line = first_line(rest_);
  std::size_t size = line.size();
  const std::string_view text = trim(line);
  row.too_long = text.size() > kMaxLineBytes;
  if (!text.empty() && !row.too_long) {
    RowParser strict(delimiter_, CSV_STRICT);
    const std::size_t parsed = strict.parse(rest_);
    if (parsed > 0 && (delimiter_ != '\t' || std::ranges::none_of(strict.cells, swallows_rows))) {
      row.cells = std::move(strict.cells);
      size = parsed;
    } else if (delimiter_ == '\t') {
      row.cells = tab_cells(file_, {text, line_});
    } else {
      // A quote inside a cell, as in 5" disk, is text. Such a row gets no second line.
      RowParser lenient(delimiter_, 0);
      row.broken = lenient.parse(line) == 0;
      row.cells = std::move(lenient.cells);
    }
  }
  line_ += static_cast<int>(std::ranges::count(rest_.substr(0, size), '\n'));
  rest_.remove_prefix(size);
  return row;
}

std::optional<char> declared_delimiter(const TextFile& file) {
  std::string_view line = first_line(file.text);
  if (line.starts_with('"')) line.remove_prefix(1);
  const bool declares = (line.starts_with("sep=") || line.starts_with("SEP=")) && line.size() > 5;
  if (!declares || static_cast<unsigned char>(line[4]) >= 0x80) return std::nullopt;
  return line[4];
}

std::string table_cell(std::string_view text, char delimiter) {
  const bool is_negative = text.starts_with('-') && number_in<int>(text);
  std::string cell = fmt::format("{}{}", is_formula(text) && !is_negative ? "'" : "", text);
  // Some spreadsheets part a CSV file's cells at semicolons or tabs too.
  if (cell.find_first_of(delimiter == '\t' ? "\t\n\"" : "\t\n\",;") == cell.npos) return cell;
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return quoted;
}

}  // namespace reel
