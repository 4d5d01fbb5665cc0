#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "data/lines.h"

// CoNLL is a family of tables that do not say which column is which. This works that out.

namespace reel {

constexpr std::string_view kDocumentStart = "-DOCSTART-";

struct ConllRow {
  std::vector<std::string_view> cells;  ///< at least one, and none empty
  int line = 0;
  bool starts_sentence = false;
};

struct ConllTable {
  std::vector<ConllRow> rows;
  std::vector<int> comment_lines;
};

/// Splits a line at tabs if it has any, and at spaces otherwise.
ConllTable parse_conll_table(std::span<const Line> lines);

enum class TagColumn { first, last, unclear };

TagColumn find_tag_column(std::span<const ConllRow> rows);

/// Whether the first of three or more columns counts the words of each sentence.
bool is_numbered(std::span<const ConllRow> rows);

/// CoNLL-U's last column holds no tag, so reading it as CoNLL would give nonsense.
bool is_conll_u(std::span<const ConllRow> rows);

/// Whether the rows are words and tags, rather than prose or a table of sentences and labels.
bool looks_like_conll(std::span<const ConllRow> rows);

}  // namespace reel
