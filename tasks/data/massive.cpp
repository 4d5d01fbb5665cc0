// MASSIVE: JSON Lines whose `annot_utt` marks slots as [label : text].

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/format.h"
#include "data/json_tree.h"
#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

Example parse_annotation(const TreeNode& annotation) {
  Example example{.tagged = true};
  std::string_view rest = annotation.string();
  int length = 0;
  const auto append = [&](std::string_view part) {
    example.text += part;
    length += length_of(part);
  };
  for (std::size_t close = 0; (close = rest.find(']')) != rest.npos;) {
    const std::string_view part = rest.substr(0, close + 1);
    rest.remove_prefix(part.size());
    const std::size_t open = part.rfind('[');
    const std::size_t colon = part.find(':', open);
    if (colon == part.npos) {
      append(part);
      continue;
    }
    const std::string_view label = trim(part.substr(open + 1, colon - open - 1));
    if (label.empty())
      throw Error("{}: a slot has no label in {}", annotation.place(), excerpt(part));
    append(part.substr(0, open));
    const int start = length;
    append(trim(part.substr(colon + 1, close - colon - 1)));
    example.spans.push_back({start, length, normalize(label)});
  }
  append(rest);
  return example;
}

/// Moves the spans onto `text`, if it differs only in white space: Chinese annotations add some.
bool move_onto(const std::string& text, Example& example) {
  const std::vector<std::string_view> from = code_points(example.text);
  const std::vector<std::string_view> to = code_points(text);
  std::vector<int> moved(from.size() + 1, static_cast<int>(to.size()));
  std::size_t at = 0;
  const auto skip_spaces = [&] {
    while (at < to.size() && trim(to[at]).empty()) ++at;
  };
  for (std::size_t i = 0; i < from.size(); ++i) {
    skip_spaces();
    moved[i] = static_cast<int>(at);
    if (!trim(from[i]).empty() && (at == to.size() || to[at++] != from[i])) return false;
  }
  skip_spaces();
  if (at < to.size()) return false;
  for (Span& span : example.spans) {
    span.start = moved[span.start];
    span.end = moved[span.end];
  }
  example.text = text;
  return true;
}

Contents read_massive(const TextFile& file, const ReadOptions& /*options*/) {
  Contents contents;
  for (const TreeNode& record : json_records(file)) {
    Example example = parse_annotation(record.at("annot_utt"));
    example.intents = {record.at("intent").name()};
    example.place = record.place();
    if (!move_onto(record.at("utt").string(), example)) {
      contents.notes.add("utt and annot_utt differ; took the text of annot_utt", example.place);
    }
    contents.add(std::move(example), record["partition"].optional_name());
  }
  return contents;
}

bool has_massive_content(const TextFile& file, const ReadOptions& /*options*/) {
  const auto is_annotated = [](const TreeNode& record) { return record.has("annot_utt"); };
  return sniff_json(file).file != nullptr && std::ranges::any_of(json_records(file), is_annotated);
}

}  // namespace

Format massive_format() {
  return {.name = "massive",
          .summary = "JSON Lines with utt and annot_utt",
          .matches_content = has_massive_content,
          .read = read_massive};
}

}  // namespace reel
