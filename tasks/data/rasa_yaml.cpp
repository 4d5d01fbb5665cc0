// Rasa's training data: under `nlu:`, items that each name an intent, synonym, lookup or regex.

#include <algorithm>

#include "data/format.h"
#include "data/json_tree.h"
#include "data/lines.h"
#include "data/rasa.h"
#include "data/yaml_tree.h"
#include "text/utf8.h"

namespace reel {
namespace {

/// Told without parsing, since a project's other YAML may be a template that does not parse.
bool has_nlu_key(const TextFile& file) {
  const std::string_view text = file.text;
  for (std::size_t at = 0; (at = text.find("nlu", at)) != text.npos; ++at) {
    const std::size_t before = at == 0 ? text.npos : text.find_last_not_of(" \"'", at - 1);
    const std::size_t after = text.find_first_not_of(" \"'", at + 3);
    if (after == text.npos || text[after] != ':') continue;
    if (before == text.npos || text[before] == '\n' || text[before] == '{') return true;
    if (text[before] == ',' && trim(text).starts_with('{')) return true;
  }
  return false;
}

/// From one string of `- ` lines, or from a list of strings or of objects with `text`.
std::vector<Line> entries_of(const TreeNode& examples, NoteCounts& notes) {
  std::vector<Line> entries;
  if (examples.kind != TreeNode::Kind::string) {
    for (const TreeNode& item : examples.items()) {
      const TreeNode& text = item.is_map() ? item.at("text") : item;
      if (!trim(text.string()).empty()) entries.push_back({trim(text.string()), text.line});
    }
    return entries;
  }
  if (examples.folded) {
    throw Error("{}: `>` joins the examples into one line; write `examples: |`", examples.place());
  }
  int number = examples.line;
  for (std::string_view rest = examples.text; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find('\n'), rest.size() - 1);
    const std::string_view line = trim(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
    if (line == "-" || line.starts_with('#')) {
      notes.add("passed over a comment or an empty example", examples.file->place(number));
    } else if (line.starts_with('-')) {
      entries.push_back({trim(line.substr(1)), number});
    } else if (!line.empty()) {
      throw Error("{}: expected \"- \" before {}", examples.file->place(number), excerpt(line));
    }
  }
  return entries;
}

const TreeNode& title_of(const TreeNode& item) {
  const TreeNode* title = nullptr;
  for (const char* kind : {"intent", "synonym", "lookup", "regex"}) {
    const TreeNode* found = item.find(kind);
    if (found == nullptr) continue;
    if (title != nullptr) {
      throw Error("{}: has both {} and {}; start each with \"- \"", item.place(), title->key, kind);
    }
    title = found;
  }
  if (title == nullptr) throw Error("{}: expected intent, synonym, lookup or regex", item.place());
  return *title;
}

void read_item(const TreeNode& item, const TextFile& file, Contents& contents) {
  const TreeNode& title = title_of(item);
  const std::string name = title.name();
  const std::vector<Line> entries = entries_of(item.at("examples"), contents.notes);
  if (entries.empty()) contents.notes.add("passed over an item with no examples", item.place());
  Hints& hints = contents.hints;
  if (title.key == "lookup" && !entries.empty()) hints.lists.push_back({name});
  for (const auto& [text, line] : entries) {
    if (title.key == "intent") {
      Example example = parse_rasa_example(text, file, line, contents.notes);
      example.intents = {name};
      contents.add(std::move(example));
    } else if (title.key == "synonym") {
      hints.synonyms.push_back({.text = std::string(text), .value = name});
    } else if (title.key == "lookup") {
      hints.lists.back().entries.emplace_back(text);
    } else {
      hints.patterns.push_back({name, std::string(text), file.place(line)});
    }
  }
}

Contents read_rasa_yaml(const TextFile& file, const ReadOptions& /*options*/) {
  if (!has_nlu_key(file)) {
    throw NoExamples("{}: has no `nlu:`, under which Rasa's examples stand", file.path.string());
  }
  Contents contents;
  const std::vector<TreeNode> documents = yaml_documents(file);
  for (const TreeNode& document : documents) {
    for (const TreeNode& section : document.children) {
      // endpoints.yml gives a server's address under the same key.
      if (section.key == "nlu" && !section.has("url")) {
        for (const TreeNode& item : section.items()) read_item(item, file, contents);
      } else if (section.key != "version") {
        contents.notes.add(fmt::format("passed over the section {}", excerpt(section.key)),
                           section.place());
      }
    }
  }
  return contents;
}

/// Other readers of YAML take `yes`, `null` and `007` for something else than text.
std::string yaml_name(const std::string& name) {
  const auto is_letter = [](char c) { return 'a' <= (c | 0x20) && (c | 0x20) <= 'z'; };
  const bool is_word =
      name.size() > 5 && is_letter(name[0]) && std::ranges::all_of(name, [&](char c) {
        return is_letter(c) || ('0' <= c && c <= '9') || c == '_' || c == '-' || c == '/' ||
               c == '+';
      });
  return is_word ? name : json_string(name);
}

void write_item(std::string_view kind, const std::string& name,
                std::span<const std::string> entries, std::string& bytes) {
  // A block has no escapes, and lists and synonyms may hold any character.
  const bool fits_block = std::ranges::none_of(entries, [](const std::string& entry) {
    return std::ranges::any_of(entry, [](unsigned char c) { return c < ' ' && c != '\t'; });
  });
  bytes += fmt::format("- {}: {}\n  examples:{}\n", kind, yaml_name(name), fits_block ? " |" : "");
  for (const std::string& entry : entries) {
    bytes += "    - " + (fits_block ? entry : "text: " + json_string(entry)) + '\n';
  }
}

Output write_rasa_yaml(Dataset& data, NoteCounts& losses) {
  Groups intents;
  std::erase_if(data.examples, [&](const Example& example) {
    const std::optional<std::string> line = annotate_for_rasa(example);
    if (line) intents[example.intents[0]].push_back(*line);
    if (!line) losses.add("examples whose brackets Rasa would misread, left out", example.place);
    return !line;
  });
  Groups patterns;
  for (const Hints::Pattern& pattern : data.hints.patterns) {
    if (trim(pattern.regex) != pattern.regex) {
      losses.add("patterns with white space at an end, left out", pattern.place);
    } else {
      patterns[pattern.name].push_back(pattern.regex);
    }
  }
  std::string bytes = "version: \"3.1\"\nnlu:\n";
  for (const auto& [name, lines] : intents) write_item("intent", name, lines, bytes);
  for (const auto& [value, texts] : rasa_synonyms(data.hints, losses)) {
    write_item("synonym", value, texts, bytes);
  }
  for (const auto& [name, entries] : data.hints.lists) write_item("lookup", name, entries, bytes);
  for (const auto& [name, regexes] : patterns) write_item("regex", name, regexes, bytes);
  return {{.bytes = std::move(bytes)}};
}

}  // namespace

Format rasa_yaml_format() {
  return {.name = "rasa",
          .summary = "Rasa's YAML, or a Rasa project",
          .endings = {".yml", ".yaml"},
          .matches_name =
              [](const std::filesystem::path& name) {
                return ending_of(name) == ".yml" || ending_of(name) == ".yaml";
              },
          .matches_content =
              [](const TextFile& file, const ReadOptions&) {
                // A README may quote some.
                return ending_of(file.path) != ".md" &&
                       (file.text.starts_with("nlu:") || file.text.contains("\nnlu:")) &&
                       file.text.contains(" examples:");
              },
          .read = read_rasa_yaml,
          .room = {.intents = Room::Intents::one,
                   .text = Room::Text::line,
                   .slots = true,
                   .roles = true,
                   .lists = true,
                   .patterns = true},
          .write = write_rasa_yaml};
}

}  // namespace reel
