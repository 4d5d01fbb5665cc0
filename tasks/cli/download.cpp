#include "cli/commands.h"

#ifdef REEL_DOWNLOADS

#include <algorithm>

#include "cli/output.h"
#include "cli/progress_view.h"
#include "cli/shell_word.h"
#include "downloads/download.h"

namespace reel::cli {
namespace {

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
    print("  " +
          fmt::format(fmt::runtime(next), printable(shell_path((folder / "").parent_path()))) +
          "\n");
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
