// NLU++: an array of texts, each with a set of intents and with slots that have canonical values.

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <set>

#include "data/format.h"
#include "data/json_example.h"
#include "data/json_tree.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

/// What its annotators counted dates and times from.
constexpr Moment kNluppNow =
    std::chrono::local_days(std::chrono::year(2022) / 3 / 15) + std::chrono::hours(9);

bool is_ontology(const TreeNode& root) {
  return root["intents"].is_map() && root["slots"].is_map();
}

Span read_slot(const TreeNode& slot, std::string_view text) {
  Span span{.label = normalize(trim(slot.key))};
  if (span.label.empty()) throw Error("{}: the slot has no name", slot.place());
  const TreeNode& offsets = slot.at("span");
  if (offsets.items().size() != 2) offsets.refuse("a start and an end");
  place_span(span, offsets.children[0], offsets.children[1], text);
  const std::string_view own = substring(text, span.start, span.end);
  if (slot.has("text") && normalize(trim(slot["text"].text)) != normalize(trim(own))) {
    throw Error("{}: the slot's text is {}, but its span holds {}", slot.place(),
                excerpt(slot["text"].text), excerpt(own));
  }
  const TreeNode& value = slot[slot.has("values") ? "values" : "value"];
  if (value.kind != TreeNode::Kind::null) span.canonical = compact_json(value);
  return span;
}

Contents read_nlupp(const TextFile& file, const ReadOptions& options) {
  if (is_ontology(json_values(file).front())) {
    throw NoExamples("{}: is an ontology, which holds no examples", file.path.string());
  }
  Contents contents;
  for (const TreeNode& record : json_records(file)) {
    Example example{.text = record.at("text").string(), .tagged = true, .place = record.place()};
    read_intents(record["intents"], example);
    example.has_intent_set = true;  // even with the key left out
    example.now = options.now.value_or(kNluppNow);
    for (const TreeNode& slot : record["slots"].members()) {
      example.spans.push_back(read_slot(slot, example.text));
    }
    contents.add(std::move(example));
  }
  return contents;
}

Output write_nlupp(Dataset& data, NoteCounts& losses) {
  std::vector<std::string> records;
  for (const Example& example : data.examples) {
    if (example.now.value_or(kNluppNow) != kNluppNow)
      losses.add("when an example was said, left out", example.place);
    std::set<std::string> seen;
    std::vector<std::string> slots;
    for (const Span& span : example.spans) {
      if (!seen.insert(span.label).second) {
        losses.add("slots of a type that their example already has, left out", example.place);
        continue;
      }
      const char* key = span.label.ends_with("_period") ? "values" : "value";
      slots.push_back(fmt::format(
          R"({}: {{"text": {}, "span": [{}, {}]{}}})", json_string(span.label),
          json_string(substring(example.text, span.start, span.end)), span.start, span.end,
          span.canonical.empty() ? "" : fmt::format(R"(, "{}": {})", key, span.canonical)));
    }
    std::string record = "{\"text\": " + json_string(example.text);
    if (!example.intents.empty()) record += ", \"intents\": " + json_strings(example.intents);
    if (!slots.empty()) record += fmt::format(", \"slots\": {{{}}}", fmt::join(slots, ", "));
    records.push_back(record + '}');
  }
  return {{.bytes = json_lines_array(records, 0) + '\n'}};
}

/// Since empty keys are left out, no one record settles it.
bool has_nlupp_content(const TextFile& file, const ReadOptions& /*options*/) {
  const TreeNode& root = sniff_json(file);
  if (root.file == nullptr) return false;
  const auto has_slots = [](const TreeNode& record) {
    const TreeNode& slots = record["slots"];
    return slots.is_map() && !slots.children.empty() && slots.children[0].has("span");
  };
  const auto has_no_other_keys = [](const TreeNode& record) {
    return record.has("text") && std::ranges::all_of(record.children, [](const TreeNode& member) {
             return member.key == "text" || member.key == "intents" || member.key == "slots";
           });
  };
  return is_ontology(root) || std::ranges::any_of(json_records(file), has_slots) ||
         (root.is_list() && std::ranges::all_of(root.children, has_no_other_keys));
}

}  // namespace

Format nlupp_format() {
  return {.name = "nlupp",
          .summary = "NLU++'s JSON",
          .matches_content = has_nlupp_content,
          .read = read_nlupp,
          .room = {.intents = Room::Intents::any, .slots = true, .canonical = true},
          .write = write_nlupp};
}

}  // namespace reel
