#include "data/splits.h"

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

namespace reel {
namespace {

std::string usual_name(std::string_view split) {
  std::string name = fold(split);
  if (name == "val" || name == "valid" || name == "validation" || name == "development") {
    return "dev";
  }
  if (name == "training" || name == "testing") name.resize(name.size() - 3);
  return name;
}

bool belongs_to(std::string_view split, std::string_view wanted) {
  return usual_name(split) == usual_name(wanted);
}

}  // namespace

bool is_split_name(std::string_view name) {
  const std::string usual = usual_name(name);
  return usual == "train" || usual == "dev" || usual == "test";
}

void choose_split(Contents& contents, const TextFile& file, const ReadOptions& options) {
  const std::string path = file.path.string();
  std::vector<std::string> names = contents.splits;
  remove_repeats(names);
  // A column called "split" may mean something else.
  if (std::ranges::none_of(names, is_split_name) && !std::ranges::contains(names, options.split)) {
    names.clear();
  }
  if (std::ranges::all_of(names, &std::string::empty)) {
    if (!options.split.empty() && !contents.examples.empty()) {
      options.warn(fmt::format("{}: has no splits, so all of it is read", path));
    }
    return;
  }
  if (const auto blank = std::ranges::find(contents.splits, ""); blank != contents.splits.end()) {
    throw Error("{}: names no split, though other examples do",
                contents.examples[blank - contents.splits.begin()].place);
  }

  const std::string& wanted = options.split.empty() ? options.usual_split : options.split;
  if (wanted.empty()) return;
  const auto is_first = [&](const std::string& name) {
    return belongs_to(name, usual_name(names[0]));
  };
  if (options.split.empty() && std::ranges::all_of(names, is_first)) {
    if (usual_name(names[0]) != "test" || usual_name(wanted) != "train") return;
    throw Error("{}: holds only test rows; --split test reads them all the same", path);
  }

  std::vector<Example> kept;
  for (std::size_t i = 0; i < contents.examples.size(); ++i) {
    if (belongs_to(contents.splits[i], wanted)) kept.push_back(std::move(contents.examples[i]));
  }
  const std::string all = fmt::format("{}", fmt::join(names, ", "));
  if (kept.empty())
    throw Error("{}: has no split {:?}; --split picks one of {}", path, wanted, all);
  if (options.split.empty()) {
    options.warn(fmt::format("{}: took the split {}, {} of {} examples; --split picks one of {}",
                             path, wanted, kept.size(), contents.examples.size(), all));
  }
  contents.examples = std::move(kept);
}

}  // namespace reel
