#pragma once

// A tagger learns each type with each role and group as a label of its own. Tabs join the three, as
// no name holds one.

#include <reel/tasks/data/example.h>

#include <span>

namespace reel {

inline std::string_view type_of_label(std::string_view label) {
  return label.substr(0, label.find('\t'));
}

/// The spans, with role and group moved into their labels.
inline std::vector<Span> with_joined_labels(std::span<const Span> spans) {
  std::vector<Span> joined;
  for (const Span& span : spans) {
    const bool plain = span.role.empty() && span.group.empty();
    joined.push_back({span.start, span.end,
                      plain ? span.label : span.label + '\t' + span.role + '\t' + span.group});
  }
  return joined;
}

inline Span span_with_label(int start, int end, const std::string& label) {
  const std::size_t first = label.find('\t');
  const std::size_t second = label.rfind('\t');
  if (first == second) return {start, end, label};
  return {start, end, label.substr(0, first), label.substr(first + 1, second - first - 1),
          label.substr(second + 1)};
}

}  // namespace reel
