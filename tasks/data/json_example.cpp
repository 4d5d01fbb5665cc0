#include "data/json_example.h"

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include "data/json_tree.h"

namespace reel {
namespace {

std::string members_with_canonical(const Span& span) {
  return span_members(span) + (span.canonical.empty() ? "" : ", \"canonical\": " + span.canonical);
}

Span span_with_value(const TreeNode& entity, const TreeNode& value) {
  const bool by_label = !entity.has("entity") && entity.has("label");
  Span span{.label = entity.at(by_label ? "label" : "entity").name(),
            .role = entity["role"].optional_name(),
            .group = entity["group"].optional_name()};
  span.value = value.text;
  const bool is_literal = value.kind == TreeNode::Kind::literal;
  if (value.is_map() || value.is_list() || is_literal) span.canonical = compact_json(value);
  if (const TreeNode& canonical = entity["canonical"]; canonical.kind != TreeNode::Kind::null) {
    span.canonical = compact_json(canonical);
  }
  return span;
}

/// A list gives a slot for each item.
void add_to_frame(const TreeNode& entity, Example& example) {
  if (!entity.has("value") && !entity.has("canonical"))
    throw Error(R"({}: the entity has neither "start" and "end" nor a "value")", entity.place());
  const TreeNode& value = entity["value"];
  for (const TreeNode& item : value.is_list() ? value.items() : std::span(&value, 1))
    example.frame.push_back(span_with_value(entity, item));
}

}  // namespace

Span span_from(const TreeNode& entity) { return span_with_value(entity, entity["value"]); }

void place_span(Span& span, const TreeNode& start, const TreeNode& end, std::string_view text) {
  span.start = start.integer();
  span.end = end.integer();
  if (span.start < 0 || span.end < span.start || span.end > length_of(text)) {
    throw Error("{}: the span from {} to {} does not lie in the text, which has {} code points",
                start.place(), span.start, span.end, length_of(text));
  }
}

void read_intents(const TreeNode& label, Example& example) {
  example.has_intent_set = label.is_list();
  for (const TreeNode& one : label.is_list() ? label.items() : std::span(&label, 1)) {
    std::string name = (one.is_map() ? one.at("name") : one).optional_name();
    if (!name.empty()) example.intents.push_back(std::move(name));
  }
}

void read_entities(const TreeNode& entities, Example& example) {
  for (const TreeNode& entity : entities.items()) {
    if (entity.is_list() && entity.children.size() == 3) {  // as annotation tools write them
      Span& span = example.spans.emplace_back(Span{.label = entity.children[2].name()});
      place_span(span, entity.children[0], entity.children[1], example.text);
    } else if (entity.is_map() && entity["start"].kind == TreeNode::Kind::null &&
               entity["end"].kind == TreeNode::Kind::null) {
      add_to_frame(entity, example);
    } else {
      Span& span = example.spans.emplace_back(span_from(entity));
      place_span(span, entity.at("start"), entity.at("end"), example.text);
    }
  }
}

void read_now(const TreeNode& now, Example& example) {
  if (now.kind == TreeNode::Kind::null) return;
  example.now = parse_moment(now.text);
  if (!example.now) now.refuse("a date and time such as 2022-03-15T09:00");
}

std::string span_members(const Span& span) {
  std::string members = "\"entity\": " + json_string(span.label);
  if (!span.role.empty()) members += ", \"role\": " + json_string(span.role);
  if (!span.group.empty()) members += ", \"group\": " + json_string(span.group);
  if (!span.value.empty()) members += ", \"value\": " + json_string(span.value);
  return members;
}

std::string json_strings(std::span<const std::string> texts) {
  std::string inside;
  for (const std::string& text : texts) inside += (inside.empty() ? "" : ", ") + json_string(text);
  return '[' + inside + ']';
}

std::string example_json(const Example& example) {
  std::string line = "{\"text\": " + json_string(example.text);
  if (example.has_intent_set || example.intents.size() > 1) {
    line += ", \"intents\": " + json_strings(example.intents);
  } else if (!example.intents.empty()) {
    line += ", \"intent\": " + json_string(example.intents[0]);
  }
  std::vector<std::string> entities;
  for (Span span : example.spans) {
    // Rasa wants a value on each.
    if (span.value.empty()) span.value = substring(example.text, span.start, span.end);
    entities.push_back(fmt::format(R"({{"start": {}, "end": {}, {}}})", span.start, span.end,
                                   members_with_canonical(span)));
  }
  for (const Span& span : example.frame)
    entities.push_back('{' + members_with_canonical(span) + '}');
  if (example.now) line += ", \"now\": " + json_string(to_string(*example.now));
  if (example.tagged || !example.frame.empty())
    line += fmt::format(", \"entities\": [{}]", fmt::join(entities, ", "));
  return line + '}';
}

}  // namespace reel
