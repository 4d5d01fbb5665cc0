// The values that need no learning: those that the text spells out, and those that the grammar
// reads.

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <ranges>

#include "frames/utterances.h"
#include "values/given.h"
#include "values/words.h"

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
  const std::string usual = read_value(
      type, text, now, {.far_weekdays = true, .minutes_as_days = !value.contains("minutes")});
  if (type == ValueType::date_period && usual.empty())
    return reads_as(ValueType::time_period, text, value, now);
  if (type != ValueType::date) return !usual.empty() && same_value(usual, value);
  const auto same_day = [&](const std::string& read) {  // of any year
    return !read.empty() && plain_spelling(read).substr(4) == plain_spelling(value).substr(4);
  };
  return same_day(usual) ||
         (!usual.empty() && same_day(read_value(type, text, now, {Occurrence::previous}))) ||
         (text.find_first_of("/.-") != text.npos &&
          same_day(read_value(type, text, now, {.day_first = false})));
}

/// Such as "tomorrow" or "the 5th": without knowing when it was said, it could be any day.
bool could_be_any(ValueType type, std::string_view text) {
  const auto day_from = [&](int days) {
    return read_value(type, text, kLongAgo + std::chrono::days(days) + std::chrono::minutes(days));
  };
  const bool is_count = !read_value(ValueType::time, text, kLongAgo).empty() &&
                        !read_value(ValueType::number, text, kLongAgo).empty();
  if (day_from(0).empty() || (is_count && type != ValueType::time)) return false;
  return day_from(0) != day_from(40) && day_from(40) != day_from(80);
}

/// The grammar passes over these, so a run reads the same with or without them.
bool is_idle(std::string_view word) {
  constexpr auto kIdle = std::to_array<std::string_view>(
      {"the",    "of",       "on",        "in",   "at",   "for",    "and",    "a",
       "around", "about",    "just",      "only", "over", "during", "within", "this",
       "today",  "tomorrow", "yesterday", ",",    ".",    "!",      "?",      "-"});
  return std::ranges::contains(kIdle, word);
}

/// The runs that `is_read` takes. A number is its fewest words, and anything else is all of its
/// words but the idle ones at its ends.
std::vector<WordRun> find_read(ValueType type, std::span<const Token> tokens,
                               std::span<const std::string> words, const auto& is_read) {
  constexpr int kLongest = 10;
  std::vector<WordRun> all;  // sorted
  for (int start = 0; start < std::ssize(tokens); ++start) {
    for (int end = start + 1; end <= std::min(start + kLongest, static_cast<int>(tokens.size()));
         ++end) {
      if (!is_read({tokens[start].text.begin(), tokens[end - 1].text.end()})) continue;
      all.push_back({start, end});
      if (type == ValueType::number) break;
    }
  }
  const auto is_trim = [&](WordRun run) {
    const bool ends_abbreviation =
        words[run.end - 1] == "." && run.end > 1 && words[run.end - 2] == "m";
    const bool spare_start = type == ValueType::number || is_idle(words[run.start]);
    const bool spare_end = is_idle(words[run.end - 1]) && !ends_abbreviation;
    return !(spare_start && std::ranges::binary_search(all, WordRun{run.start + 1, run.end})) &&
           !(spare_end && std::ranges::binary_search(all, WordRun{run.start, run.end - 1}));
  };
  return {std::from_range, all | std::views::filter(is_trim)};
}

/// The "$" of "$20" belongs to the span, even if the frame has only the amount.
void take_in_currencies(std::span<WordRun> runs, std::span<const std::string> words) {
  const auto is_currency = [&](int at) {
    return at >= 0 && at < std::ssize(words) && values::look_up(words[at]).is(values::kCurrency);
  };
  for (WordRun& run : runs) {
    if (is_currency(run.end)) {
      ++run.end;
    } else if (is_currency(run.start - 1)) {
      --run.start;
    }
  }
}

}  // namespace

std::vector<WordRun> find_literal(const Span& slot, std::span<const Token> tokens,
                                  std::optional<Moment> now) {
  const std::vector<std::string> words = folded(tokens);
  const std::string value = given_value(slot);
  const ValueType type = type_of_value(value).value_or(ValueType::name);
  std::vector<WordRun> runs =
      find_spelt(words, slot.value.empty() ? text_of_value(value) : slot.value);
  if (type == ValueType::name || (!runs.empty() && type == ValueType::date)) return runs;
  runs.append_range(find_read(type, tokens, words, [&](std::string_view text) {
    return reads_as(type, text, value, now.value_or(kLongAgo)) &&
           (now || !could_be_any(type, text));
  }));
  if (runs.empty() && !now)
    return find_read(type, tokens, words,
                     [&](std::string_view text) { return could_be_any(type, text); });
  if (type == ValueType::number) take_in_currencies(runs, words);
  std::ranges::sort(runs);
  runs.erase(std::ranges::unique(runs).begin(), runs.end());
  return runs;
}

}  // namespace reel::frames
