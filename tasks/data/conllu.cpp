// Universal Dependencies' ten columns, read for their parts of speech.

#include <algorithm>

#include "data/conll_table.h"
#include "data/format.h"
#include "data/lines.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

enum Column { id, form, lemma, upos, xpos };
constexpr std::size_t kColumns = 10;
constexpr std::string_view kUnspecified = "_";

struct Row {
  std::vector<std::string_view> cells;
  int line = 0;
};

/// Empty nodes, whose ids are such as 1.1, are no words of the text.
std::vector<std::vector<Row>> sentences_of(const TextFile& file) {
  std::vector<std::vector<Row>> sentences;
  int previous = -1;
  for (const Line& line : filled_lines(file)) {
    if (line.number > std::exchange(previous, line.number) + 1) sentences.emplace_back();
    if (line.text.starts_with('#')) continue;
    Row row{.line = line.number};
    split_fields(line.text, line.text.contains('\t') ? "\t" : " ", row.cells);
    if (row.cells.size() != kColumns) {
      throw Error("{}: has {} columns, and CoNLL-U has {}", file.place(line.number),
                  row.cells.size(), kColumns);
    }
    const std::string_view own = row.cells[id];
    if (!number_in<int>(own.substr(0, own.find_first_of("-.")))) {
      throw Error("{}: expected a word's number, but found {}", file.place(line.number),
                  excerpt(own));
    }
    if (!own.contains('.')) sentences.back().push_back(std::move(row));
  }
  return sentences;
}

bool is_range(const Row& row) { return row.cells[id].contains('-'); }

Column tag_column(std::span<const std::vector<Row>> sentences, const ReadOptions& options) {
  if (!options.tags.empty()) return options.tags == "upos" ? upos : xpos;
  const auto has_own_tags = [](const std::vector<Row>& rows) {
    return std::ranges::all_of(
        rows, [](const Row& row) { return is_range(row) || row.cells[xpos] != kUnspecified; });
  };
  return std::ranges::all_of(sentences, has_own_tags) ? xpos : upos;
}

/// A range, such as "don't" for "do" and "n't", is one word in speech. It takes its first part's
/// tag.
void join_ranges(std::vector<Row>& rows, bool spoken) {
  std::vector<Row> words;
  int last_joined = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view own = rows[i].cells[id];
    if (!is_range(rows[i])) {
      if (number_in<int>(own) > last_joined || last_joined == 0) words.push_back(rows[i]);
    } else if (spoken && i + 1 < rows.size()) {
      last_joined = number_in<int>(own.substr(own.find('-') + 1)).value_or(0);
      words.emplace_back(rows[i + 1]).cells[form] = rows[i].cells[form];
    }
  }
  rows = std::move(words);
}

Contents read_conllu(const TextFile& file, const ReadOptions& options) {
  std::vector<std::vector<Row>> sentences = sentences_of(file);
  const Column column = tag_column(sentences, options);
  std::vector<Example> examples;
  for (std::vector<Row>& rows : sentences) {
    join_ranges(rows, options.spoken);
    std::vector<std::string_view> words;
    std::vector<Tag> tags;
    for (const Row& row : rows) {
      if (row.cells[column] == kUnspecified) {
        throw Error("{}: has no {} tag", file.place(row.line), column == upos ? "upos" : "xpos");
      }
      words.push_back(row.cells[form]);
      tags.push_back({row.cells[column], row.line});
    }
    if (!rows.empty())
      examples.push_back(
          tagged_example(words, tags, TagScheme::plain, file.place(rows.front().line)));
  }
  return {std::move(examples)};
}

bool has_conllu_content(const TextFile& file, const ReadOptions& /*options*/) {
  return is_conll_u(parse_conll_table(opening_lines(file)).rows);
}

}  // namespace

Format conllu_format() {
  return {.name = "conllu",
          .summary = "Universal Dependencies' ten columns",
          .matches_name =
              [](const std::filesystem::path& name) { return name.extension() == ".conllu"; },
          .matches_content = has_conllu_content,
          .read = read_conllu};
}

}  // namespace reel
