#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/text_file.h"

namespace reel {

struct TableRow {
  std::vector<std::string> cells;  ///< trimmed; empty ones count, except at the end
  int line = 0;                    ///< where it starts
  bool broken = false;             ///< whether it has a quote that never closes
  bool too_long = false;           ///< whether its line is over the limit; it then has no cells
};

/// The rows of a table that are not blank.
class TableRows {
 public:
  /// Starts below a `sep=` line.
  TableRows(const TextFile& file, char delimiter);
  std::optional<TableRow> next();

 private:
  TableRow take_row();

  const TextFile& file_;
  char delimiter_;
  std::string_view rest_;
  int line_ = 1;
};

/// The delimiter that a first line such as Excel's `sep=;` declares.
std::optional<char> declared_delimiter(const TextFile& file);

/// `text` in quotes if it needs them, and behind an apostrophe if a spreadsheet would run it.
/// `TableRows` undoes both.
std::string table_cell(std::string_view text, char delimiter);

}  // namespace reel
