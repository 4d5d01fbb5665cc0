// An object for each example, one a line or all in an array. `reel predict` writes such lines.

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/format.h"
#include "data/json_example.h"
#include "data/json_tree.h"
#include "data/labels.h"
#include "data/lines.h"

namespace reel {
namespace {

/// The member that the option names, or else the first of the usual names, in any case.
const TreeNode* member(const TreeNode& record, const std::string& option,
                       const ColumnNames& usual) {
  // An option that fits nothing here may be meant for a table that is read beside this file.
  if (!option.empty() && record.has(option)) return record.find(option);
  for (const std::string_view name : usual) {
    if (const TreeNode* found = record.find(name)) return found;
  }
  for (const TreeNode& child : record.children) {
    if (std::ranges::count(usual, fold(child.key)) > 0) return &child;
  }
  return nullptr;
}

Contents read_json_lines(const TextFile& file, const ReadOptions& options) {
  const std::span<const TreeNode> records = json_records(file);
  const auto text_of = [&](const TreeNode& record) {
    return member(record, options.text_column, text_names());
  };
  const auto label_of = [&](const TreeNode& record) {
    return member(record, options.label_column, label_names());
  };
  if (std::ranges::none_of(records, text_of)) {
    throw NoExamples("{}: is JSON, but has no objects with \"text\"; --text-column names the key",
                     file.path.string());
  }
  const bool has_labels = std::ranges::any_of(records, label_of);
  Contents contents;
  for (const TreeNode& record : records) {
    const TreeNode* text = text_of(record);
    Example example{.text = (text != nullptr ? *text : record.at("text")).string(),
                    .place = record.place()};
    if (const TreeNode* label = label_of(record)) read_intents(*label, example);
    if (const TreeNode* entities = member(record, "", {"entities", "spans"})) {
      example.tagged = entities->kind != TreeNode::Kind::null;
      read_entities(*entities, example);
    }
    read_now(record["now"], example);
    if (has_labels && example.intents.empty() && !example.has_intent_set) {
      contents.notes.add("has no intent", example.place);
    }
    if (record.has("slots")) {
      contents.notes.add(R"(passed over "slots"; spans belong in "entities")", example.place);
    }
    const TreeNode* split = member(record, "", split_names());
    contents.add(std::move(example), split != nullptr ? split->text : "");
  }
  if (!has_labels && std::ranges::none_of(contents.examples, [](const Example& own) {
        return own.tagged || !own.frame.empty();
      })) {
    throw NoExamples(R"({}: has no "intent", "label" or "entities"; --label-column names the key)",
                     records.front().place());
  }
  return contents;
}

Output write_json_lines(Dataset& data, NoteCounts& /*losses*/) {
  std::string bytes;
  for (const Example& example : data.examples) bytes += example_json(example) + '\n';
  return {{.bytes = std::move(bytes)}};
}

}  // namespace

// It comes after the other kinds of JSON, and takes whatever they leave.
Format json_lines_format() {
  return {.name = "jsonl",
          .summary = "JSON objects with text, intent and entities",
          .endings = {".jsonl", ".ndjson"},
          .matches_content = [](const TextFile& file,
                                const ReadOptions&) { return sniff_json(file).file != nullptr; },
          .read = read_json_lines,
          .room = {.intents = Room::Intents::any,
                   .slots = true,
                   .untagged = true,
                   .roles = true,
                   .canonical = true,
                   .frames = true},
          .write = write_json_lines};
}

}  // namespace reel
