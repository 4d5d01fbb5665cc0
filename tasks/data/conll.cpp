// A word and its tag on each line, and a blank line between sentences.

#include <algorithm>
#include <ranges>

#include "data/conll_table.h"
#include "data/format.h"
#include "data/limits.h"
#include "data/tag_syntax.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

using Rows = std::span<const ConllRow>;

struct Columns {
  std::size_t word;
  std::size_t tag;
};

void check_widths(const TextFile& file, Rows rows) {
  const ConllRow& first = rows.front();
  for (const ConllRow& row : rows) {
    if (row.cells.size() == 1) {
      throw Error("{}: expected a word and a tag, but found only {}", file.place(row.line),
                  excerpt(row.cells.front()));
    }
    if (row.cells.size() != first.cells.size()) {
      throw Error("{}: has {} columns, but line {} has {}", file.place(row.line), row.cells.size(),
                  first.line, first.cells.size());
    }
  }
}

Columns find_columns(const TextFile& file, Rows rows, const ReadOptions& options) {
  const std::size_t last = rows.front().cells.size() - 1;
  const TagColumn tags = find_tag_column(rows);
  if (tags == TagColumn::first) return {.word = last, .tag = 0};
  if (tags == TagColumn::unclear) {
    const std::string doubt =
        fmt::format("{}: it is ambiguous whether the tags are in the first column or the last",
                    file.place(rows.front().line));
    if (options.format.empty()) throw Error("{}; --format conll takes the last", doubt);
    options.warn(doubt + "; took the last");
  }
  return {.word = is_numbered(rows) ? 1U : 0U, .tag = last};
}

/// With plain tags at an end and BIO tags further in, the user most likely means the latter.
void check_no_inner_chunks(const TextFile& file, Rows rows, Columns columns) {
  for (std::size_t column = 1; column + 1 < rows.front().cells.size(); ++column) {
    const auto is_chunk = [&](const ConllRow& row) { return is_chunk_tag(row.cells[column]); };
    if (column != columns.word && std::all_of(rows.begin(), rows.end(), is_chunk)) {
      throw Error("{}: it is ambiguous whether the tags are in column {} or {}; remove one of them",
                  file.place(rows.front().line), column + 1, columns.tag + 1);
    }
  }
}

/// Between tabs a word may hold a space, but if most do, the rows are sentences.
void check_words(const TextFile& file, Rows rows, Columns columns) {
  const auto is_phrase = [&](const ConllRow& row) { return row.cells[columns.word].contains(' '); };
  if (2 * std::count_if(rows.begin(), rows.end(), is_phrase) > std::ssize(rows)) {
    const ConllRow& row = *std::find_if(rows.begin(), rows.end(), is_phrase);
    throw Error("{}: CoNLL has one word a line, but here stands {}", file.place(row.line),
                excerpt(row.cells[columns.word]));
  }
}

std::vector<Example> sentences(const TextFile& file, Rows rows, Columns columns,
                               const ReadOptions& options) {
  std::vector<std::string_view> words;
  std::vector<Tag> tags;
  for (const ConllRow& row : rows) {
    words.push_back(row.cells[columns.word]);
    tags.push_back({row.cells[columns.tag], row.line});
  }
  const TagScheme scheme = tag_scheme(file, tags, options);
  if (scheme == TagScheme::plain) check_no_inner_chunks(file, rows, columns);

  std::vector<Example> examples;
  for (std::size_t first = 0; first < rows.size();) {
    std::size_t count = 1;
    while (first + count < rows.size() && !rows[first + count].starts_sentence) ++count;
    examples.push_back(tagged_example(std::span(words).subspan(first, count),
                                      std::span(tags).subspan(first, count), scheme,
                                      file.place(rows[first].line)));
    first += count;
  }
  return examples;
}

/// A file that lacks its blank lines is refused before each of its lines is taken apart.
void check_sentence_lengths(const TextFile& file, std::span<const Line> lines) {
  const auto is_start = [](const Line& line) { return line.text.contains(kDocumentStart); };
  const auto is_comment = [](const Line& line) { return line.text.starts_with('#'); };
  const auto joined = [&](const Line& a, const Line& b) {
    return b.number == a.number + 1 && !is_start(a) && !is_start(b);
  };
  for (const auto sentence : lines | std::views::chunk_by(joined)) {
    if (sentence.size() <= kMaxExampleWords) continue;
    const auto first = std::ranges::find_if_not(sentence, is_comment);
    check_word_count(sentence.end() - first, file.place(sentence.front().number));
  }
}

Contents read_conll(const TextFile& file, const ReadOptions& options) {
  const std::vector<Line> lines = filled_lines(file);
  check_sentence_lengths(file, lines);
  const auto [rows, comment_lines] = parse_conll_table(lines);
  if (rows.empty()) return {};
  if (is_conll_u(rows)) return conllu_format().read(file, options);  // often called .conll too
  check_widths(file, rows);
  const Columns columns = find_columns(file, rows, options);
  check_words(file, rows, columns);
  if (!comment_lines.empty()) {
    options.warn(fmt::format("passed over {}: a comment ({} in this file)",
                             file.place(comment_lines.front()), comment_lines.size()));
  }
  return {sentences(file, rows, columns, options)};
}

Output write_conll(Dataset& data, NoteCounts& losses) {
  std::string bytes;
  std::erase_if(data.examples, [&](const Example& example) {
    if (example.text.contains(kDocumentStart)) {
      losses.add("examples with -DOCSTART- in their text, left out", example.place);
      return true;
    }
    const std::vector<std::string_view> words = split_words(example.text);
    const std::vector<std::string> tags = word_tags(example, losses);
    for (std::size_t i = 0; i < words.size(); ++i)
      bytes += fmt::format("{}\t{}\n", words[i], tags[i]);
    bytes += '\n';
    return false;
  });
  return {{.bytes = std::move(bytes)}};
}

bool has_conll_ending(const std::filesystem::path& name) {
  return std::ranges::count(conll_format().endings, ending_of(name)) > 0;
}

bool has_conll_content(const TextFile& file, const ReadOptions& /*options*/) {
  return looks_like_conll(parse_conll_table(opening_lines(file)).rows);
}

}  // namespace

Format conll_format() {
  return {.name = "conll",
          .summary = "a word and its tag a line, a blank line between sentences",
          .endings = {".conll", ".bio", ".iob"},
          .matches_name = has_conll_ending,
          .matches_content = has_conll_content,
          .read = read_conll,
          .room = {.text = Room::Text::words, .slots = true},
          .write = write_conll};
}

}  // namespace reel
