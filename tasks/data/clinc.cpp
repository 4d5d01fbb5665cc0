// CLINC150's JSON: under each split's name, pairs of text and label.

#include <algorithm>

#include "data/format.h"
#include "data/json_tree.h"
#include "data/splits.h"

namespace reel {
namespace {

Contents read_clinc(const TextFile& file, const ReadOptions& /*options*/) {
  Contents contents;
  for (const TreeNode& root : json_values(file)) {
    for (const TreeNode& split : root.members()) {
      if (!split.is_list()) {
        contents.notes.add("passed over a key that holds no split", split.place());
        continue;
      }
      for (const TreeNode& pair : split.items()) {
        if (pair.items().size() != 2) throw Error("{}: expected [text, label]", pair.place());
        std::string label = pair.children[1].name();
        if (label == "oos" || split.key.starts_with("oos_")) label = kOutOfScope;
        contents.add({.text = pair.children[0].string(), .intents = {label}, .place = pair.place()},
                     split.key);
      }
    }
  }
  return contents;
}

bool has_clinc_content(const TextFile& file, const ReadOptions& /*options*/) {
  return std::ranges::any_of(sniff_json(file).children, [](const TreeNode& split) {
    return is_split_name(split.key) && !split.children.empty() && split.children[0].is_list();
  });
}

}  // namespace

Format clinc_format() {
  return {.name = "clinc",
          .summary = "JSON splits of [text, label]",
          .matches_content = has_clinc_content,
          .read = read_clinc};
}

}  // namespace reel
