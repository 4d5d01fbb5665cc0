#include "data/conll_table.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "data/tag_syntax.h"
#include "text/utf8.h"

namespace reel {
namespace {

using Rows = std::span<const ConllRow>;

std::vector<std::string_view> split_cells(std::string_view line) {
  const char separator = line.contains('\t') ? '\t' : ' ';
  std::vector<std::string_view> cells;
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t end = std::min(line.find(separator, at), line.size());
    const std::string_view cell = trim(line.substr(at, end - at));
    if (!cell.empty()) cells.push_back(cell);
    at = end + 1;
  }
  return cells;
}

bool starts_with_hash(const Line& line) {
  return line.text.starts_with("# ") || line.text.starts_with("#\t");
}

bool is_document_start(const Line& line) {
  return line.text.starts_with(kDocumentStart) || line.text.ends_with(kDocumentStart);
}

/// The cells in the first line that is surely a word's.
std::size_t count_columns(std::span<const Line> lines) {
  for (const Line& line : lines) {
    if (!starts_with_hash(line) && !is_document_start(line)) return split_cells(line.text).size();
  }
  return 2;
}

bool has_space(std::string_view cell) { return cell.contains(' '); }

std::string_view cell_at(const ConllRow& row, TagColumn end) {
  return end == TagColumn::first ? row.cells.front() : row.cells.back();
}

/// The rows whose cell at this end is `O` or looks like `B-city`.
std::size_t count_chunk_tags(Rows rows, TagColumn end) {
  return static_cast<std::size_t>(std::count_if(rows.begin(), rows.end(), [&](const ConllRow& row) {
    const std::string_view cell = cell_at(row, end);
    return row.cells.size() > 1 && !has_space(cell) &&
           (cell == kOutside || resembles_chunk_prefix(cell));
  }));
}

/// Half is enough, so that a file with bad tags is still read, and its error names the line.
bool has_chunk_tags(Rows rows) {
  return 2 * std::max(count_chunk_tags(rows, TagColumn::first),
                      count_chunk_tags(rows, TagColumn::last)) >=
         rows.size();
}

std::size_t count_distinct(Rows rows, TagColumn end) {
  std::unordered_set<std::string_view> distinct;
  for (const ConllRow& row : rows) distinct.insert(cell_at(row, end));
  return distinct.size();
}

bool is_in_capitals(Rows rows, TagColumn end) {
  bool any_capital = false;
  for (const ConllRow& row : rows) {
    const std::string_view cell = cell_at(row, end);
    const auto has = [&](char first, char last) {
      return std::any_of(cell.begin(), cell.end(), [&](char c) { return first <= c && c <= last; });
    };
    if (has('a', 'z')) return false;
    any_capital = any_capital || has('A', 'Z');
  }
  return any_capital;
}

/// The signs that one end holds tags and the other words. Plain tags have two: they are far fewer
/// than words, and they are often in capitals.
std::size_t count_plain_signs(Rows rows, TagColumn end, TagColumn other) {
  const bool fewer = 2 * count_distinct(rows, end) <= count_distinct(rows, other);
  return (fewer ? 1 : 0) + (is_in_capitals(rows, end) ? 1 : 0);
}

/// Tags change from word to word; a table's labels, grouped by blank lines, do not.
bool has_tagged_sentences(Rows rows, TagColumn tags) {
  std::size_t breaks = 0;
  std::size_t repeats = 0;
  std::size_t changes = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].starts_sentence) {
      ++breaks;
    } else if (cell_at(rows[i], tags) == cell_at(rows[i - 1], tags)) {
      ++repeats;
    } else {
      ++changes;
    }
  }
  return breaks > 0 && changes > repeats;
}

/// Nine rows in ten are as wide as the first and have single words at their ends.
bool is_regular(Rows rows) {
  const std::size_t columns = rows.front().cells.size();
  const auto regular = std::count_if(rows.begin(), rows.end(), [&](const ConllRow& row) {
    return row.cells.size() == columns && !has_space(row.cells.front()) &&
           !has_space(row.cells.back());
  });
  return columns > 1 && 10 * static_cast<std::size_t>(regular) >= 9 * rows.size();
}

}  // namespace

ConllTable parse_conll_table(std::span<const Line> lines) {
  const std::size_t columns = count_columns(lines);
  ConllTable table;
  bool between_sentences = true;
  int previous = 0;
  for (const Line& line : lines) {
    if (line.number > previous + 1 || is_document_start(line)) between_sentences = true;
    previous = line.number;
    if (is_document_start(line)) continue;

    std::vector<std::string_view> cells = split_cells(line.text);
    // `#` is also a word, so a line that fits the table is no comment, unless like `# id = 7`.
    const bool fits = cells.size() == columns && !line.text.contains(" = ");
    if (between_sentences && starts_with_hash(line) && !fits) {
      table.comment_lines.push_back(line.number);
    } else {
      table.rows.push_back({std::move(cells), line.number, between_sentences});
      between_sentences = false;
    }
  }
  return table;
}

TagColumn find_tag_column(Rows rows) {
  using enum TagColumn;
  if (is_numbered(rows)) return last;
  const bool chunks = has_chunk_tags(rows);
  const std::size_t for_first =
      chunks ? count_chunk_tags(rows, first) : count_plain_signs(rows, first, last);
  const std::size_t for_last =
      chunks ? count_chunk_tags(rows, last) : count_plain_signs(rows, last, first);
  if (for_first == for_last) return unclear;
  return for_first > for_last ? first : last;
}

bool is_numbered(Rows rows) {
  bool counts = false;
  std::string_view previous;
  for (const ConllRow& row : rows) {
    // Any number will do, so that a slip in the count does not turn all the numbers into words.
    const std::string_view id = row.cells.front();
    if (row.cells.size() < 3 || id.front() < '0' || id.front() > '9') return false;
    counts = counts || (previous == "1" && id == "2");
    previous = id;
  }
  return counts;
}

bool is_conll_u(Rows rows) {
  constexpr std::size_t kColumns = 10;
  if (rows.empty() || rows.front().cells.size() != kColumns) return false;
  const std::string_view id = rows.front().cells.front();
  return id == "1" || id.starts_with("1-") || id.starts_with("0.");
}

bool looks_like_conll(Rows rows) {
  if (rows.empty() || is_conll_u(rows)) return false;
  if (has_chunk_tags(rows)) return true;
  const TagColumn tags = find_tag_column(rows);
  return tags != TagColumn::unclear && is_regular(rows) && has_tagged_sentences(rows, tags);
}

}  // namespace reel
