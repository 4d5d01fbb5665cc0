// Snips NLU's JSON: utterances in chunks under each intent, and the entities that fill their slots.

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <map>
#include <set>

#include "data/format.h"
#include "data/grouping.h"
#include "data/json_example.h"
#include "data/json_tree.h"
#include "text/utf8.h"

namespace reel {
namespace {

using SlotsOfEntity = std::map<std::string, std::set<std::string>>;

Example read_utterance(const TreeNode& utterance, SlotsOfEntity& slots) {
  Example example{.tagged = true, .place = utterance.place()};
  int end = 0;
  for (const TreeNode& chunk : utterance.at("data").items()) {
    const std::string& text = chunk.at("text").string();
    const int start = std::exchange(end, end + length_of(text));
    example.text += text;
    const std::string entity = chunk["entity"].optional_name();
    std::string slot = chunk["slot_name"].optional_name();
    if (slot.empty()) slot = entity;
    if (slot.empty()) continue;
    slots[entity].insert(slot);
    example.spans.push_back({start, end, slot});
  }
  return example;
}

void read_entity(const TreeNode& entity, const std::string& slot, Hints& hints) {
  Hints::List list{slot};
  for (const TreeNode& item : entity["data"].items()) {
    const std::string& value = item.at("value").string();
    list.entries.push_back(value);
    for (const TreeNode& synonym : item["synonyms"].items()) {
      list.entries.push_back(synonym.string());
      if (entity["use_synonyms"].text != "false") {
        hints.synonyms.push_back({slot, synonym.string(), value});
      }
    }
  }
  remove_repeats(list.entries);
  if (!list.entries.empty()) hints.lists.push_back(std::move(list));
}

Contents read_snips(const TextFile& file, const ReadOptions& /*options*/) {
  Contents contents;
  for (const TreeNode& root : json_values(file)) {
    SlotsOfEntity slots;
    for (const TreeNode& intent : root.at("intents").members()) {
      const std::string name = normalize(trim(intent.key));
      if (name.empty()) throw Error("{}: the intent has no name", intent.place());
      for (const TreeNode& utterance : intent.at("utterances").items()) {
        Example example = read_utterance(utterance, slots);
        example.intents = {name};
        contents.add(std::move(example));
      }
    }
    for (const TreeNode& entity : root["entities"].members()) {
      const std::string name = normalize(trim(entity.key));
      // One that no slot uses here keeps its own name, for the examples in other files.
      for (const std::string& slot : slots.try_emplace(name, std::set{name}).first->second) {
        read_entity(entity, slot, contents.hints);
      }
    }
  }
  return contents;
}

std::string utterance_json(const Example& example) {
  std::vector<std::string> chunks;
  const auto add = [&](int start, int end, const std::string& more) {
    const std::string_view text = substring(example.text, start, end);
    if (!text.empty())
      chunks.push_back(fmt::format(R"({{"text": {}{}}})", json_string(text), more));
  };
  int at = 0;
  for (const Span& span : example.spans) {
    add(std::exchange(at, span.end), span.start, "");
    add(span.start, span.end,
        fmt::format(R"(, "entity": {0}, "slot_name": {0})", json_string(span.label)));
  }
  add(at, length_of(example.text), "");
  return fmt::format(R"({{"data": [{}]}})", fmt::join(chunks, ", "));
}

/// Each type of slot becomes an entity.
std::vector<std::string> entities_json(const Dataset& data, NoteCounts& losses) {
  std::map<std::string, Groups> entities;  // the synonyms under each value
  std::set<std::pair<std::string, std::string>> synonyms;
  for (const Example& example : data.examples) {
    for (const Span& span : example.spans) entities[span.label];
  }
  for (const auto& [type, text, value] : data.hints.synonyms) {
    if (type.empty()) {
      losses.add("synonyms that name no type of slot, left out", "");
    } else {
      entities[type][value].push_back(text);
      synonyms.emplace(type, text);
    }
  }
  for (const auto& [name, entries] : data.hints.lists) {
    for (const std::string& entry : entries) {
      if (!synonyms.contains({name, entry})) entities[name][entry];
    }
  }
  std::vector<std::string> members;
  for (const auto& [name, values] : entities) {
    std::vector<std::string> items;
    for (const auto& [value, texts] : values) {
      items.push_back(fmt::format(R"({{"value": {}, "synonyms": {}}})", json_string(value),
                                  json_strings(texts)));
    }
    members.push_back(
        fmt::format(R"({}: {{"use_synonyms": true, "automatically_extensible": true, )"
                    R"("matching_strictness": 1.0, "data": {}}})",
                    json_string(name), json_lines_array(items, 4)));
  }
  return members;
}

Output write_snips(Dataset& data, NoteCounts& losses) {
  Groups utterances;
  for (const Example& example : data.examples) {
    utterances[example.intents[0]].push_back(utterance_json(example));
  }
  std::vector<std::string> intents;
  for (const auto& [name, own] : utterances) {
    intents.push_back(
        fmt::format(R"({}: {{"utterances": {}}})", json_string(name), json_lines_array(own, 4)));
  }
  const std::vector<std::string> entities = entities_json(data, losses);
  return {{.bytes = fmt::format(R"({{
  "language": "en",
  "intents": {{
    {}
  }},
  "entities": {{
    {}
  }}
}}
)",
                                fmt::join(intents, ",\n    "), fmt::join(entities, ",\n    "))}};
}

bool has_snips_content(const TextFile& file, const ReadOptions& /*options*/) {
  const TreeNode& root = sniff_json(file);
  const TreeNode& intents = root["intents"];
  if (!intents.is_map()) return false;
  return intents.children.empty() ? root.has("entities") : intents.children[0].has("utterances");
}

}  // namespace

Format snips_format() {
  return {.name = "snips",
          .summary = "Snips NLU's JSON",
          .matches_content = has_snips_content,
          .read = read_snips,
          .room = {.intents = Room::Intents::one, .slots = true, .lists = true},
          .write = write_snips};
}

}  // namespace reel
