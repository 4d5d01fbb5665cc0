#include "data/rasa_project.h"

#include "data/format.h"

namespace reel {

namespace fs = std::filesystem;

bool is_rasa_project(const fs::path& folder) {
  const auto has_yaml = [&](const std::string& stem) {
    return fs::exists(folder / (stem + ".yml")) || fs::exists(folder / (stem + ".yaml"));
  };
  // Many programs have a config.yml, so it needs a second sign.
  return has_yaml("domain") ||
         (has_yaml("config") && (fs::is_directory(folder / "domain") || has_yaml("endpoints") ||
                                 has_yaml("data/nlu") || fs::is_directory(folder / "data/nlu")));
}

bool may_hold_rasa_examples(const fs::path& entry) {
  const fs::path name = plain_name(entry);
  if (name == "data" || name.stem() == "nlu") return true;
  return name.stem() != "credentials" && rasa_yaml_format().matches_name(name);
}

}  // namespace reel
