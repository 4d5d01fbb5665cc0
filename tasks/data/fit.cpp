#include "data/fit.h"

#include <fmt/format.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "data/lines.h"
#include "text/utf8.h"

namespace reel {
namespace {

using Intents = Room::Intents;
using Text = Room::Text;

/// Makes a space of each character that would not survive in the file, so no offset moves.
bool blank_out(std::string& text, bool keep_line_feeds) {
  std::string kept;
  for (const std::string_view letter : code_points(text)) {
    const std::int32_t code = decode(letter, 0).value;
    const bool is_control = code < ' ' || (0x7F <= code && code < 0xA0);
    const bool goes = is_control || code == 0x2028 || code == 0x2029 || code == 0xFEFF;
    const bool stays = code == '\t' || (code == '\n' && keep_line_feeds);
    kept += goes && !stays ? " " : letter;
  }
  return std::exchange(text, kept) != kept;
}

/// Leaves single spaces between the words, and puts one at each edge of a span.
void fit_words(Example& example, NoteCounts& losses) {
  const std::vector<std::string_view> letters = code_points(example.text);
  const auto is_space = [&](int at) {
    return at < 0 || at >= std::ssize(letters) || trim(letters[at]).empty();
  };
  std::vector<bool> is_edge(letters.size() + 1);
  bool inside_word = false;
  for (const Span& span : example.spans) {
    is_edge[span.start] = is_edge[span.end] = true;
    const auto cuts = [&](int at) { return !is_space(at - 1) && !is_space(at); };
    if (!cuts(span.start) && !cuts(span.end)) continue;
    inside_word = true;
    losses.add("spans inside words, now set off by spaces", example.place);
  }
  std::string text;
  std::vector<int> moved(letters.size() + 1);
  int length = 0;
  for (int at = 0; at < std::ssize(letters); ++at) {
    if (!is_space(at) && length > 0 && (is_edge[at] || is_space(at - 1))) {
      text += ' ';
      ++length;
    }
    moved[at] = length;
    if (is_space(at)) continue;
    text += letters[at];
    ++length;
  }
  for (Span& span : example.spans) {
    if (span.start == span.end) continue;
    span.end = moved[span.end - 1] + (is_space(span.end - 1) ? 0 : 1);
    span.start = moved[span.start];
  }
  if (!inside_word && text != example.text) {
    losses.add("texts whose white space became single spaces", example.place);
  }
  example.text = std::move(text);
}

void fit_text(Text room, Example& example, NoteCounts& losses) {
  if (room == Text::any) return;
  const std::size_t size = example.text.size();
  trim_text(example);
  if (example.text.size() < size) {
    losses.add("texts with white space at an end, now trimmed", example.place);
  }
  if (blank_out(example.text, room == Text::trimmed)) {
    losses.add("texts with line breaks or control characters, which became spaces", example.place);
    trim_text(example);
  }
  if (room == Text::words) fit_words(example, losses);
}

/// Readers trim labels, so one that is all control characters would come back as none.
void fit_intent_names(Text room, Example& example, NoteCounts& losses) {
  if (room == Text::any) return;
  for (std::string& intent : example.intents) {
    if (!blank_out(intent, false)) continue;
    losses.add("intents with line breaks, which became spaces", example.place);
    intent = std::string(trim(intent));
  }
  std::erase(example.intents, "");
}

void fit_spans(const Room& room, Example& example, NoteCounts& losses) {
  if (!room.slots) {
    losses.add("slots, left out", example.place, example.spans.size());
    example.spans.clear();
  }
  if (!room.frames)
    losses.add("slots without offsets, left out; --weak finds them", example.place,
               std::exchange(example.frame, {}).size());
  const auto drop = [&](bool has_room, std::string& field, std::string_view what) {
    if (!has_room && !std::exchange(field, {}).empty()) losses.add(what, example.place);
  };
  for (Span& span : example.spans) {
    drop(room.roles, span.role, "roles of slots, left out");
    drop(room.roles, span.group, "groups of slots, left out");
    drop(room.roles, span.value, "values of slots, left out");
    drop(room.canonical, span.canonical, "canonical values, left out");
  }
}

void fit_intents(const Format& format, Example& example, NoteCounts& losses) {
  const Intents room = format.room.intents;
  if (room == Intents::any || room == Intents::several) return;
  example.has_intent_set = false;
  if (room == Intents::none) {
    losses.add("intents, left out", example.place, example.intents.size());
    example.intents.clear();
  } else if (example.intents.size() > 1) {
    const std::string_view joiner = format.joiners.substr(format.joiners.size() - 1);
    losses.add(fmt::format("examples with several intents, joined by {} for --multi-label to read",
                           joiner),
               example.place);
    example.intents = {fmt::format("{}", fmt::join(example.intents, joiner))};
  }
}

void fit_hints(const Room& room, Hints& hints, NoteCounts& losses) {
  if (!room.lists) {
    losses.add("synonyms, left out", "", std::exchange(hints.synonyms, {}).size());
    losses.add("lookup lists, left out", "", std::exchange(hints.lists, {}).size());
  }
  if (!room.patterns)
    losses.add("patterns, left out", "", std::exchange(hints.patterns, {}).size());
}

void check_spans(const Example& example) {
  int at = 0;
  for (const Span& span : example.spans) {
    if (span.start < at || span.end <= span.start || span.end > length_of(example.text)) {
      throw Error("{}: the spans of {} are empty, out of order or outside the text", example.place,
                  excerpt(example.text));
    }
    at = span.end;
  }
}

}  // namespace

void fit_to(const Format& format, Dataset& data, NoteCounts& losses) {
  const Room& room = format.room;
  const bool has_slots = std::ranges::any_of(
      data.examples, [](const Example& example) { return !example.spans.empty(); });
  std::erase_if(data.examples, [&](Example& example) {
    check_spans(example);
    const auto leave_out = [&](std::string_view what) {
      losses.add(what, example.place);
      return true;
    };
    if (room.intents != Intents::none) fit_intent_names(room.text, example, losses);
    const bool needs_intent = room.intents == Intents::one || room.intents == Intents::several;
    if (needs_intent && example.intents.empty()) return leave_out(kNoIntent);
    if (room.intents == Intents::none && !example.tagged) {
      return leave_out("examples whose slots are not given, left out");
    }
    fit_intents(format, example, losses);
    fit_spans(room, example, losses);
    fit_text(room.text, example, losses);
    if (trim(example.text).empty()) return leave_out("examples with no text, left out");
    if (has_slots && room.slots && !room.untagged && !example.tagged) {
      losses.add("examples whose slots are not given, which now have none", example.place);
    }
    return false;
  });
  fit_hints(room, data.hints, losses);
}

}  // namespace reel
