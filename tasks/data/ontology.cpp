#include <reel/tasks/data/ontology.h>

#include "data/json_tree.h"

namespace reel {

namespace {

/// Gives what `read` makes of the file's content, if there is such a file.
auto read_ontology(const std::filesystem::path& data, const auto& read)
    -> std::optional<decltype(read(std::declval<const TreeNode&>()))> {
  namespace fs = std::filesystem;
  const fs::path domain = fs::is_directory(data) ? data : fs::absolute(data).parent_path();
  const fs::path path = domain / ".." / "ontology.json";
  if (!fs::is_regular_file(path)) return std::nullopt;
  const TextFile file = read_text_file(path, {});
  const std::span<const TreeNode> values = json_values(file);
  if (values.empty()) throw Error("{}: the file is empty", path.string());
  return read(values.front());
}

}  // namespace

std::optional<Labels> read_shared_labels(const std::filesystem::path& data) {
  const auto shared = [](const TreeNode& labels) {
    std::vector<std::string> names;
    for (const TreeNode& label : labels.members()) {
      const std::span<const TreeNode> domains = label.at("domain").items();
      if (domains.size() > 1 || (domains.size() == 1 && domains.front().name() == "general"))
        names.push_back(label.key);
    }
    return names;
  };
  return read_ontology(data, [&](const TreeNode& all) {
    return Labels{shared(all.at("intents")), shared(all.at("slots"))};
  });
}

Descriptions read_descriptions(const std::filesystem::path& data) {
  const auto described = [](const TreeNode& labels) {
    std::map<std::string, std::string> texts;
    for (const TreeNode& label : labels.members())
      texts[label.key] = label.at("description").name();
    return texts;
  };
  const auto read = [&](const TreeNode& all) {
    return Descriptions{described(all.at("intents")), described(all.at("slots"))};
  };
  return read_ontology(data, read).value_or(Descriptions());
}

}  // namespace reel
