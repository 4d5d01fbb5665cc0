#include "data/contents.h"

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <unordered_set>

#include "data/limits.h"
#include "data/tagged_words.h"
#include "text/utf8.h"

namespace reel {
namespace {

void check_size(const Example& example) {
  if (example.text.size() > kMaxLineBytes) {
    throw Error("{}: the text is longer than the limit of {} MiB", example.place,
                kMaxLineBytes >> 20);
  }
  if (example.text.size() > kMaxExampleWords) {
    check_word_count(split_words(example.text).size(), example.place);
  }
}

/// Offsets that count bytes or UTF-16, or that an edit has left behind, cut across their own value.
bool misses_value(const Span& span, std::string_view text) {
  const int length = span.end - span.start;
  if (span.value.empty() || length_of(span.value) != length) return false;
  const std::string_view around =
      substring(text, std::max(span.start - length + 1, 0), span.end + length - 1);
  return normalize(around).contains(normalize(span.value));
}

void settle_spans(Example& example, NoteCounts& notes) {
  if (example.spans.empty()) return;
  const std::vector<std::string_view> letters = code_points(example.text);
  for (Span& span : example.spans) {
    if (span.value == substring(example.text, span.start, span.end)) span.value.clear();
    if (misses_value(span, example.text)) {
      throw Error("{}: the offsets {} to {} just miss their value, {}; they must count code points",
                  example.place, span.start, span.end, span.value);
    }
    // Annotation tools often catch the space beside a word, which no token could match.
    while (span.start < span.end && trim(letters[span.start]).empty()) ++span.start;
    while (span.start < span.end && trim(letters[span.end - 1]).empty()) --span.end;
    if (span.value == substring(example.text, span.start, span.end)) span.value.clear();
  }
  std::ranges::stable_sort(example.spans, {},
                           [](const Span& span) { return span.start - span.end; });
  std::vector<Span> kept;
  std::string taken(letters.size(), ' ');
  for (Span& span : example.spans) {
    const std::size_t length = span.end - span.start;
    if (length == 0) {
      notes.add("passed over a span with no text", example.place);
    } else if (std::string_view(taken).substr(span.start, length).contains('x')) {
      notes.add("of two spans that overlap, kept the longer or else the first", example.place);
    } else {
      taken.replace(span.start, length, length, 'x');
      kept.push_back(std::move(span));
    }
  }
  std::ranges::sort(kept, {}, &Span::start);
  example.spans = std::move(kept);
}

}  // namespace

void NoteCounts::add(std::string_view what, std::string_view place, std::size_t count) {
  if (count == 0) return;
  const auto kind = std::ranges::find(kinds, what, &Kind::what);
  if (kind != kinds.end()) {
    kind->count += count;
  } else {
    kinds.push_back({std::string(what), std::string(place), count});
  }
}

void Contents::add(Example example, std::string split) {
  if (trim(example.text).empty()) {
    notes.add("passed over an example with no text", example.place);
    return;
  }
  check_size(example);
  remove_repeats(example.intents);
  settle_spans(example, notes);
  const auto is_unfilled = [](const Span& slot) {
    return trim(slot.value).empty() && slot.canonical.empty();
  };
  notes.add("passed over a slot with an empty value", example.place,
            std::erase_if(example.frame, is_unfilled));
  example.tagged = example.tagged && example.frame.empty();
  examples.push_back(std::move(example));
  splits.push_back(std::move(split));
}

bool is_empty(const Hints& hints) {
  return hints.synonyms.empty() && hints.lists.empty() && hints.patterns.empty();
}

void remove_repeats(std::vector<std::string>& names) {
  if (names.size() < 2) return;
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
}

int length_of(std::string_view text) {
  return static_cast<int>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

void trim_text(Example& example) {
  const std::string_view text = example.text;
  const std::string_view kept = trim(text);
  if (kept.size() == text.size()) return;
  const int shift = kept.empty() ? 0 : length_of(text.substr(0, kept.data() - text.data()));
  const int length = length_of(kept);
  for (Span& span : example.spans) {
    span.start = std::clamp(span.start - shift, 0, length);
    span.end = std::clamp(span.end - shift, 0, length);
  }
  example.text = std::string(kept);
}

}  // namespace reel
