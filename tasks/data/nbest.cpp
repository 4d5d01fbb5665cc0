#include <reel/tasks/data/nbest.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/lines.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

/// Finds the named columns of a table, of which the last is text. Without a header they stand in
/// order. Tabs part the cells, or else spaces do, and the text is then the rest of the line.
class Columns {
 public:
  Columns(const TextFile& file, std::vector<std::string> names)
      : file_(file), names_(std::move(names)), header_(names_) {}

  /// The line's fields in the order of the names, or none if it is a header.
  std::vector<std::string> fields_of(const Line& line) {
    std::vector<std::string> cells = cells_of(line);
    std::vector<std::string> folded(cells.size());
    std::ranges::transform(cells, folded.begin(), fold);
    if (std::ranges::all_of(names_, [&](const std::string& name) {
          return std::ranges::count(folded, name) == 1;
        })) {
      header_ = std::move(folded);
      return {};
    }
    if (cells.size() > header_.size()) {
      throw Error("{}: has {} columns, not {}; a header can name them", file_.place(line.number),
                  cells.size(), header_.size());
    }
    cells.resize(header_.size());
    std::vector<std::string> fields;
    fields.reserve(names_.size());
    for (const std::string& name : names_)
      fields.push_back(cells[std::ranges::find(header_, name) - header_.begin()]);
    std::vector<std::string_view> words = split_words(fields.back());
    std::erase_if(words, [](std::string_view word) { return word == "<s>" || word == "</s>"; });
    fields.back() = untagged_example(words, file_.place(line.number)).text;
    return fields;
  }

 private:
  std::vector<std::string> cells_of(const Line& line) const {
    std::vector<std::string> cells = tab_cells(file_, line);
    if (cells.size() > 1) return cells;
    cells.clear();
    for (const std::string_view word : split_words(line.text)) {
      if (cells.size() == header_.size()) {
        cells.back().append(" ").append(word);
      } else {
        cells.emplace_back(word);
      }
    }
    return cells;
  }

  const TextFile& file_;
  std::vector<std::string> names_, header_;
};

void refuse_costs(std::span<const NbestList> lists, const std::filesystem::path& path) {
  const auto rises = [](const NbestList& list) {
    return list.hypotheses.back().score > list.hypotheses.front().score;
  };
  if (2 * std::ranges::count_if(lists, rises) > std::ssize(lists)) {
    throw Error(
        "{}: its scores rise with the rank, as costs do; negate them, so that higher is better",
        path.string());
  }
}

}  // namespace

std::vector<NbestList> read_nbest(const std::filesystem::path& path, const ReadOptions& options) {
  const TextFile file = read_text_file(path, options);
  Columns columns(file, {"id", "rank", "score", "text"});
  std::vector<NbestList> lists;
  std::map<std::string, std::size_t> places;
  std::map<std::pair<std::size_t, int>, int> lines;  // of each list's ranks
  for (const Line& line : filled_lines(file)) {
    std::vector<std::string> fields = columns.fields_of(line);
    if (fields.empty()) continue;
    const auto expect = [&](bool holds, std::string_view wanted, std::string_view found) {
      if (!holds)
        throw Error("{}: expected {}, but found {}", file.place(line.number), wanted,
                    excerpt(found));
    };
    const std::optional<int> rank = number_in<int>(fields[1]);
    const double score = number_in<double>(fields[2]).value_or(NAN);
    expect(!fields[0].empty(), "an id", fields[0]);
    expect(rank.has_value(), "a whole number for the rank, after the id", fields[1]);
    expect(std::isfinite(score), "a score such as -4.5, after the rank", fields[2]);
    const auto [place, is_new] = places.emplace(fields[0], lists.size());
    if (is_new) lists.push_back({fields[0]});
    if (const auto [first, is_first] = lines.emplace(std::pair(place->second, *rank), line.number);
        !is_first) {
      throw Error("{}: repeats the id and rank of line {}", file.place(line.number), first->second);
    }
    lists[place->second].hypotheses.push_back({*rank, score, std::move(fields[3])});
  }
  if (lists.empty()) throw Error("{}: holds no hypotheses", path.string());
  for (NbestList& list : lists) std::ranges::sort(list.hypotheses, {}, &Hypothesis::rank);
  refuse_costs(lists, path);
  return lists;
}

std::vector<std::string> read_references(const std::filesystem::path& path,
                                         std::span<const NbestList> lists,
                                         const ReadOptions& options) {
  const TextFile file = read_text_file(path, options);
  Columns columns(file, {"id", "text"});
  std::map<std::string, std::string> texts;
  for (const Line& line : filled_lines(file)) {
    std::vector<std::string> fields = columns.fields_of(line);
    if (fields.empty()) continue;
    if (!texts.emplace(fields[0], std::move(fields[1])).second) {
      throw Error("{}: repeats the id {}", file.place(line.number), excerpt(fields[0]));
    }
  }
  std::vector<std::string> references;
  for (const NbestList& list : lists) {
    auto found = texts.extract(list.id);
    if (found.empty()) throw Error("{}: has no line for {}", path.string(), excerpt(list.id));
    references.push_back(std::move(found.mapped()));
  }
  if (!texts.empty() && options.warn) {
    options.warn(fmt::format("{}: passed over ids with no hypotheses, such as {} ({} in all)",
                             path.string(), excerpt(texts.begin()->first), texts.size()));
  }
  return references;
}

}  // namespace reel
