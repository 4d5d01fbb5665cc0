#include <reel/tasks/data/ontology.h>

#include "data/json_tree.h"

namespace reel {

std::optional<Labels> read_shared_labels(const std::filesystem::path& data) {
  namespace fs = std::filesystem;
  const fs::path domain = fs::is_directory(data) ? data : fs::absolute(data).parent_path();
  const fs::path path = domain / ".." / "ontology.json";
  if (!fs::is_regular_file(path)) return std::nullopt;
  const TextFile file = read_text_file(path, {});
  const std::span<const TreeNode> values = json_values(file);
  if (values.empty()) throw Error("{}: the file is empty", path.string());
  const auto shared = [&](const char* kind) {
    std::vector<std::string> names;
    for (const TreeNode& label : values.front().at(kind).members()) {
      const std::span<const TreeNode> domains = label.at("domain").items();
      if (domains.size() > 1 || (domains.size() == 1 && domains.front().name() == "general"))
        names.push_back(label.key);
    }
    return names;
  };
  return Labels{shared("intents"), shared("slots")};
}

}  // namespace reel
