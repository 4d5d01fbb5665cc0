#include "data/rasa.h"

#include <reel/tasks/text/unicode.h>

#include "data/json_example.h"
#include "data/json_tree.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

/// Takes what follows a `]` off `rest`, if it is an annotation.
std::vector<Span> take_annotation(std::string_view& rest, const TextFile& file, int line) {
  std::vector<Span> spans;
  if (rest.starts_with('(')) {
    const std::size_t end = rest.find(')');
    const std::string_view inside = rest.substr(1, end - 1);
    const std::size_t colon = inside.find(':');
    const std::string_view type = trim(inside.substr(0, colon));
    if (end == rest.npos || type.empty()) return {};
    Span& span = spans.emplace_back(Span{.label = normalize(type)});
    if (colon != inside.npos) span.value = trim(inside.substr(colon + 1));
    rest.remove_prefix(end + 1);
  } else if (rest.starts_with('{')) {
    spans.push_back(span_from(take_json(rest, file, line)));
  } else if (rest.starts_with('[') && trim(rest.substr(1)).starts_with('{')) {
    const TreeNode list = take_json(rest, file, line);
    for (const TreeNode& entity : list.items()) spans.push_back(span_from(entity));
  }
  return spans;
}

}  // namespace

Example parse_rasa_example(std::string_view text, const TextFile& file, int line,
                           NoteCounts& notes) {
  Example example{.tagged = true, .place = file.place(line)};
  int length = 0;
  const auto append = [&](std::string_view part) {
    example.text += part;
    length += length_of(part);
  };
  for (std::size_t close = 0; (close = text.find(']')) != text.npos;) {
    const std::string_view before = text.substr(0, close);
    const std::size_t open = before.rfind('[');
    text.remove_prefix(close + 1);
    std::vector<Span> spans;
    if (open != text.npos && open + 1 < close) spans = take_annotation(text, file, line);
    if (spans.empty()) {
      const bool is_near_miss =
          text.starts_with('(') || text.starts_with(" (") || text.starts_with(" {\"");
      if (open != text.npos && is_near_miss) {
        notes.add("read brackets as text; an entity is written [text](type)", example.place);
      }
      append(before);
      append("]");
      continue;
    }
    append(before.substr(0, open));
    const int start = length;
    append(before.substr(open + 1));
    for (Span& span : spans) {
      span.start = start;
      span.end = length;
      example.spans.push_back(std::move(span));
    }
  }
  append(text);
  return example;
}

std::optional<std::string> annotate_for_rasa(const Example& example) {
  std::string line;
  int at = 0;
  for (const Span& span : example.spans) {
    const bool is_plain = span.role.empty() && span.group.empty() && span.value.empty() &&
                          span.label.find_first_of(":)") == std::string::npos;
    line += fmt::format("{}[{}]{}", substring(example.text, at, span.start),
                        substring(example.text, span.start, span.end),
                        is_plain ? '(' + span.label + ')' : '{' + span_members(span) + '}');
    at = span.end;
  }
  line += substring(example.text, at, length_of(example.text));
  try {
    NoteCounts unheard;
    const Example read = parse_rasa_example(line, {}, 1, unheard);
    if (read.text != example.text || read.spans != example.spans) return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // its own text looks like a broken annotation
  }
  return line;
}

Groups rasa_synonyms(const Hints& hints, NoteCounts& losses) {
  Groups groups;
  for (const auto& [type, text, value] : hints.synonyms) {
    if (!type.empty()) losses.add("synonyms for one type of slot, which now hold for any", "");
    groups[value].push_back(text);
  }
  return groups;
}

}  // namespace reel
