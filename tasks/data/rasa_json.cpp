// Rasa's older training data: one object, `rasa_nlu_data`.

#include "data/format.h"
#include "data/json_example.h"
#include "data/json_tree.h"
#include "data/rasa.h"

namespace reel {
namespace {

void read_hints(const TreeNode& data, Contents& contents) {
  Hints& hints = contents.hints;
  for (const TreeNode& item : data["entity_synonyms"].items()) {
    for (const TreeNode& text : item.at("synonyms").items()) {
      hints.synonyms.push_back({.text = text.string(), .value = item.at("value").string()});
    }
  }
  for (const TreeNode& item : data["lookup_tables"].items()) {
    const TreeNode& elements = item.at("elements");
    if (elements.kind == TreeNode::Kind::string) {
      contents.notes.add("passed over a lookup table that names a file; list its elements here",
                         item.place());
      continue;
    }
    Hints::List& list = hints.lists.emplace_back(Hints::List{item.at("name").name()});
    for (const TreeNode& element : elements.items()) list.entries.push_back(element.string());
  }
  for (const TreeNode& item : data["regex_features"].items()) {
    hints.patterns.push_back({item.at("name").name(), item.at("pattern").string(), item.place()});
  }
}

Contents read_rasa_json(const TextFile& file, const ReadOptions& /*options*/) {
  Contents contents;
  for (const TreeNode& root : json_values(file)) {
    const TreeNode& data = root.at("rasa_nlu_data");
    for (const TreeNode& section : data.members()) {
      if (!section.key.ends_with("_examples")) continue;  // common, and once intent and entity
      for (const TreeNode& item : section.items()) {
        Example example{.text = item.at("text").string(), .tagged = true, .place = item.place()};
        read_intents(item["intent"], example);
        read_entities(item["entities"], example);
        read_now(item["now"], example);
        if (example.intents.empty()) contents.notes.add("has no intent", example.place);
        contents.add(std::move(example));
      }
    }
    read_hints(data, contents);
  }
  return contents;
}

Output write_rasa_json(Dataset& data, NoteCounts& losses) {
  std::vector<std::string> examples, synonyms, lists, patterns;
  examples.reserve(data.examples.size());
  for (const Example& example : data.examples) examples.push_back(example_json(example));
  for (const auto& [value, texts] : rasa_synonyms(data.hints, losses)) {
    synonyms.push_back(
        fmt::format(R"({{"value": {}, "synonyms": {}}})", json_string(value), json_strings(texts)));
  }
  for (const auto& [name, entries] : data.hints.lists) {
    lists.push_back(
        fmt::format(R"({{"name": {}, "elements": {}}})", json_string(name), json_strings(entries)));
  }
  for (const Hints::Pattern& pattern : data.hints.patterns) {
    patterns.push_back(fmt::format(R"({{"name": {}, "pattern": {}}})", json_string(pattern.name),
                                   json_string(pattern.regex)));
  }
  return {{.bytes = fmt::format(R"({{"rasa_nlu_data": {{
  "common_examples": {},
  "entity_synonyms": {},
  "lookup_tables": {},
  "regex_features": {}
}}}}
)",
                                json_lines_array(examples, 2), json_lines_array(synonyms, 2),
                                json_lines_array(lists, 2), json_lines_array(patterns, 2))}};
}

}  // namespace

Format rasa_json_format() {
  return {
      .name = "rasa-json",
      .summary = "rasa_nlu_data",
      .endings = {".json"},
      .matches_content = [](const TextFile& file,
                            const ReadOptions&) { return sniff_json(file).has("rasa_nlu_data"); },
      .read = read_rasa_json,
      .room = {.intents = Room::Intents::optional,
               .slots = true,
               .roles = true,
               .canonical = true,
               .frames = true,
               .lists = true,
               .patterns = true},
      .write = write_rasa_json};
}

}  // namespace reel
