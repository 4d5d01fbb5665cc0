#include <reel/kernels/error.h>
#include <reel/tasks/data/tags.h>

#include "data/tag_syntax.h"

namespace reel {

std::vector<std::string> spans_to_tags(std::span<const Token> tokens, std::span<const Span> spans) {
  std::vector<std::string> tags;
  tags.reserve(tokens.size());
  auto span = spans.begin();
  auto begun = spans.end();  // the last span that has had its B
  for (const Token& token : tokens) {
    while (span != spans.end() && (span->end <= token.start || span->end <= span->start)) ++span;
    if (span == spans.end() || span->start >= token.end) {
      tags.emplace_back(kOutside);
    } else {
      tags.push_back((span == begun ? "I-" : "B-") + span->label);
      begun = span;
    }
  }
  return tags;
}

std::vector<TokenSpan> tags_to_spans(std::span<const std::string> bio_tags, bool strict) {
  std::vector<TokenSpan> spans;
  bool open = false;  // whether the next tag may continue the last span
  int position = 0;
  for (const std::string_view tag : bio_tags) {
    if (!is_chunk_tag(tag)) throw Error("bad tag {:?}: expected O, B-label or I-label", tag);
    const char prefix = tag.front();
    const std::string_view label = tag == kOutside ? "" : tag.substr(2);
    const bool begins = prefix == 'B' || prefix == 'S' || prefix == 'U';
    const bool continues = !begins && open && spans.back().label == label;
    const bool in_span = tag != kOutside && (begins || continues || !strict);
    if (in_span && !continues) spans.push_back({.first = position, .label = std::string(label)});
    if (in_span) spans.back().last = position + 1;
    open = in_span && (prefix == 'B' || prefix == 'I' || prefix == 'M');
    ++position;
  }
  return spans;
}

}  // namespace reel
