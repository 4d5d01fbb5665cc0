// The values that need no learning: those that the text spells out, and those that the grammar
// reads.

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <ranges>

#include "frames/utterances.h"
#include "values/given.h"

namespace reel::frames {
namespace {

std::vector<std::string> folded(std::span<const Token> tokens) {
  std::vector<std::string> words;
  for (const Token& token : tokens) words.push_back(fold(token.text));
  return words;
}

std::vector<WordRun> find_spelt(std::span<const std::string> words, std::string_view value) {
  const std::vector<std::string> wanted = folded(tokenize(value, Splitting::words));
  const auto length = static_cast<int>(wanted.size());
  std::vector<WordRun> runs;
  for (int start = 0; length > 0 && start + length <= std::ssize(words); ++start) {
    if (std::ranges::equal(words.subspan(start, length), wanted))
      runs.push_back({start, start + length});
  }
  return runs;
}

/// Under any conventions, which are yet to be learned.
bool reads_as(ValueType type, std::string_view text, const std::string& value, Moment now) {
  const std::string usual =
      read_value(type, text, now, {.minutes_as_days = !value.contains("minutes")});
  if (type != ValueType::date) return !usual.empty() && same_value(usual, value);
  // The moment may be unknown, so the same day of any year will do.
  const auto same_day = [&](const std::string& read) {
    return !read.empty() && plain_spelling(read).substr(4) == plain_spelling(value).substr(4);
  };
  return same_day(usual) ||
         (!usual.empty() && same_day(read_value(type, text, now, {Occurrence::previous}))) ||
         (text.find_first_of("/.-") != text.npos &&
          same_day(read_value(type, text, now, {.day_first = false})));
}

/// The grammar passes over these, so a run reads the same with or without them.
bool is_idle(std::string_view word) {
  constexpr auto kIdle = std::to_array<std::string_view>(
      {"the",    "of",       "on",        "in",   "at",   "for",    "and",    "a",
       "around", "about",    "just",      "only", "over", "during", "within", "this",
       "today",  "tomorrow", "yesterday", ",",    ".",    "!",      "?",      "-"});
  return std::ranges::contains(kIdle, word);
}

std::vector<WordRun> find_read(ValueType type, std::span<const Token> tokens,
                               std::span<const std::string> words, const std::string& value,
                               Moment now) {
  constexpr int kLongest = 10;
  std::vector<WordRun> runs;
  for (int start = 0; start < std::ssize(tokens); ++start) {
    for (int end = start + 1; end <= std::min<int>(start + kLongest, tokens.size()); ++end) {
      const std::string_view text(tokens[start].text.begin(), tokens[end - 1].text.end());
      const bool is_read =
          reads_as(type, text, value, now) ||
          (type == ValueType::date_period && reads_as(ValueType::time_period, text, value, now));
      if (!is_read) continue;
      runs.push_back({start, end});
      if (type == ValueType::number) break;
    }
  }
  // A number is its fewest words. Anything else is all of its words but the idle ones at its ends.
  const auto is_padded = [&, all = runs](WordRun run) {
    const bool ends_abbreviation =
        words[run.end - 1] == "." && run.end > 1 && words[run.end - 2] == "m";
    return ((type == ValueType::number || is_idle(words[run.start])) &&
            std::ranges::contains(all, WordRun{run.start + 1, run.end})) ||
           (is_idle(words[run.end - 1]) && !ends_abbreviation &&
            std::ranges::contains(all, WordRun{run.start, run.end - 1}));
  };
  std::erase_if(runs, is_padded);
  return runs;
}

}  // namespace

std::vector<WordRun> find_literal(const Span& slot, std::span<const Token> tokens, Moment now) {
  const std::vector<std::string> words = folded(tokens);
  const std::string value = given_value(slot);
  const ValueType type =
      value.empty() ? ValueType::name : type_of_value(value).value_or(ValueType::name);
  std::vector<WordRun> runs =
      find_spelt(words, slot.value.empty() ? text_of_value(value) : slot.value);
  if (type != ValueType::name && (runs.empty() || type == ValueType::number)) {
    for (const WordRun run : find_read(type, tokens, words, value, now)) {
      if (!std::ranges::contains(runs, run)) runs.push_back(run);
    }
  }
  return runs;
}

}  // namespace reel::frames
