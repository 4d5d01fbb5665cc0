#include "cli/commands.h"

#ifdef REEL_DOWNLOADS
#include <algorithm>
#include <cctype>

#include "cli/output.h"
#include "cli/progress_view.h"
#include "downloads/download.h"

namespace reel::cli {
namespace {

/// The folder as one word of a command that can be pasted into a shell.
std::string shell_word(const std::filesystem::path& folder) {
  std::string word = (folder / "").parent_path();  // without a last slash
  if (word.starts_with('-')) word.insert(0, "./");
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("/._-").contains(c);
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted;
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return "'" + printable(quoted) + "'";
}

void download_with_bar(const downloads::PublicSet& set, const std::filesystem::path& folder) {
  ProgressView view;
  download(set, folder,
           {.on_note = [&](const std::string& note) { view.show(note); },
            .on_progress = [&](Index done, Index total) { view.show_bytes(done, total); }});
}

}  // namespace

std::vector<std::string> data_set_names() {
  std::vector<std::string> names;
  for (const downloads::PublicSet& set : downloads::public_sets()) names.emplace_back(set.name);
  return names;
}

int run(const DataGetCommand& command) {
  const std::vector<downloads::PublicSet> sets = downloads::public_sets();
  const auto& set = *std::ranges::find(sets, command.name, &downloads::PublicSet::name);
  const std::filesystem::path folder =
      command.output.empty() ? std::filesystem::path("data") / set.name : command.output;
  download_with_bar(set, folder);
  print(credit_of(set) + "\nNext:\n");
  for (const std::string_view next : set.first_commands)
    print("  " + fmt::format(fmt::runtime(next), shell_word(folder)) + "\n");
  return 0;
}

}  // namespace reel::cli
#else
namespace reel::cli {

constexpr std::string_view kLeftOut = "this reel was built with REEL_DOWNLOADS off";

// With no names, the parser would call every one a mistake.
std::vector<std::string> data_set_names() { throw Error("{}", kLeftOut); }

int run(const DataGetCommand& /*command*/) { throw Error("{}", kLeftOut); }

}  // namespace reel::cli
#endif
