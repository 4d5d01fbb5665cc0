#include "data/folder.h"

#include <reel/kernels/error.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <array>

#include "text/utf8.h"

namespace reel {
namespace {

namespace fs = std::filesystem;

constexpr auto kHeldOutWords = std::to_array<std::string_view>(
    {"dev", "devel", "development", "devset", "val", "valid", "validation", "eval", "evaluation",
     "test", "tests", "testa", "testb", "testing", "testset", "heldout", "holdout"});

}  // namespace

bool is_held_out(const fs::path& entry) {
  std::string name = entry.filename().string();
  if (name.starts_with('.')) return false;  // never read anyway
  name.resize(valid_length(name));
  const std::vector<Token> words = tokenize(name, Splitting::words);
  return std::any_of(words.begin(), words.end(), [](const Token& word) {
    return std::count(kHeldOutWords.begin(), kHeldOutWords.end(), fold(word.text)) > 0;
  });
}

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    entries.push_back(entry.path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

void for_each_text_file(const fs::path& path, const ReadOptions& options,
                        const std::function<void(const TextFile&)>& visit) {
  if (!fs::is_directory(path)) return visit(read_text_file(path, options));
  const auto pass_over = [&](const std::string& reason) {
    if (options.warn) options.warn("passed over " + reason);
  };
  for (const fs::path& entry : sorted_entries(path)) {
    if (entry.filename().string().starts_with('.')) {
      pass_over(entry.string() + ": is hidden");
    } else if (!fs::is_regular_file(entry) && !fs::is_directory(fs::symlink_status(entry))) {
      pass_over(entry.string() + ": is no ordinary file or folder");
    } else {
      try {
        for_each_text_file(entry, options, visit);
      } catch (const BinaryFile& reason) {
        pass_over(reason.what());
      }
    }
  }
}

void refuse_splits(const fs::path& folder, std::span<const fs::path> entries) {
  const auto held_out = std::find_if(entries.begin(), entries.end(), is_held_out);
  if (held_out == entries.end()) return;
  const auto train = std::find_if(entries.begin(), entries.end(), [](const fs::path& entry) {
    return entry.filename().string().contains("train");
  });
  throw Error("{}: holds splits such as {}, which are never read together; name one, as in {}",
              folder.string(), held_out->filename().string(),
              (train != entries.end() ? train : held_out)->string());
}

}  // namespace reel
