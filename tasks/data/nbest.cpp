#include <reel/tasks/data/nbest.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "data/lines.h"
#include "data/tagged_words.h"

namespace reel {
namespace {

/// The first `count` fields, then the rest as one text. Tabs part them, or else spaces do.
std::vector<std::string> fields_of(const TextFile& file, const Line& line, std::size_t count) {
  std::vector<std::string> cells = tab_cells(file, line);
  if (cells.size() == 1) {
    const std::vector<std::string_view> words = split_words(line.text);
    cells.assign(words.begin(), words.end());
  }
  std::vector<std::string_view> words;
  for (std::size_t i = count; i < cells.size(); ++i)
    std::ranges::copy(split_words(cells[i]), std::back_inserter(words));
  std::string text = untagged_example(words, file.place(line.number)).text;
  cells.resize(count);
  cells.push_back(std::move(text));
  return cells;
}

}  // namespace

std::vector<NbestList> read_nbest(const std::filesystem::path& path, const ReadOptions& options) {
  const TextFile file = read_text_file(path, options);
  std::vector<NbestList> lists;
  std::map<std::string, std::size_t> places;
  std::map<std::pair<std::size_t, int>, int> lines;  // of each list's ranks
  for (const Line& line : filled_lines(file)) {
    std::vector<std::string> fields = fields_of(file, line, 3);
    if (fold(fields[1]) == "rank" && fold(fields[2]) == "score") continue;
    const std::optional<int> rank = number_in<int>(fields[1]);
    const double score = number_in<double>(fields[2]).value_or(NAN);
    if (fields[0].empty() || !rank || !std::isfinite(static_cast<float>(score))) {
      throw Error("{}: expected an id, a rank, a score and the text, but found {}",
                  file.place(line.number), excerpt(line.text));
    }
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
  return lists;
}

std::vector<std::string> read_references(const std::filesystem::path& path,
                                         std::span<const NbestList> lists,
                                         const ReadOptions& options) {
  const TextFile file = read_text_file(path, options);
  std::map<std::string, std::string> texts;
  for (const Line& line : filled_lines(file)) {
    std::vector<std::string> fields = fields_of(file, line, 1);
    if (fold(fields[0]) == "id" && fold(fields[1]) == "text") continue;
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
