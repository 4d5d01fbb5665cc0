#include "onnx/token_patterns.h"

#include <fmt/format.h>
#include <reel/tasks/text/tokenizer.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <functional>

#include "text/utf8.h"

namespace reel::onnx {
namespace {

constexpr std::int32_t kCodePoints = 0x110000;

std::string utf8_of(std::int32_t c) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  return {bytes.begin(), bytes.begin() + utf8proc_encode_char(c, bytes.data())};
}

/// What stands between a class's brackets. Languages escape differently beyond ASCII, so those code
/// points stand as themselves.
std::string ranges_of(const std::function<bool(std::int32_t)>& test) {
  const auto holds = [&](std::int32_t c) { return utf8proc_codepoint_valid(c) && test(c); };
  const auto spelled = [](std::int32_t c) {
    return c < 0x80 ? fmt::format("\\x{:02x}", c) : utf8_of(c);
  };
  std::string ranges;
  for (std::int32_t c = 0; c < kCodePoints; ++c) {
    if (!holds(c)) continue;
    const std::int32_t first = c;
    while (holds(c + 1)) ++c;
    ranges += first == c ? spelled(c) : spelled(first) + '-' + spelled(c);
  }
  return ranges;
}

std::string of_bound_classes(std::initializer_list<int> classes) {
  return ranges_of([=](std::int32_t c) {
    return std::ranges::contains(classes, int{utf8proc_get_property(c)->boundclass});
  });
}

/// What a code point starts. The tokeniser itself is asked, so that its rules stay in one place.
enum class Start : char { nothing, joins, letters, digits, single };

Start start_of(std::int32_t c) {
  const std::string own = utf8_of(c);
  if (tokenize(own, Splitting::words).empty()) {
    // The soft hyphen keeps it out of the first letter's cluster.
    const bool joins = tokenize("a\u00AD" + own + 'a', Splitting::words).size() == 1;
    return joins ? Start::joins : Start::nothing;
  }
  if (!is_run(own)) return Start::single;
  return utf8proc_category(c) == UTF8PROC_CATEGORY_ND ? Start::digits : Start::letters;
}

/// A grapheme cluster, as in table 1c of Unicode's annex 29. White space always ends one.
std::string cluster_pattern(const std::string& white_space) {
  const auto of = [](int own) { return of_bound_classes({own}); };
  const std::string hangul =
      fmt::format("[{0}]*(?:[{1}{3}][{1}]*|[{4}])[{2}]*|[{0}]+|[{2}]+", of(UTF8PROC_BOUNDCLASS_L),
                  of(UTF8PROC_BOUNDCLASS_V), of(UTF8PROC_BOUNDCLASS_T), of(UTF8PROC_BOUNDCLASS_LV),
                  of(UTF8PROC_BOUNDCLASS_LVT));
  const std::string emoji = fmt::format(
      "[{0}]{{2}}|[{1}](?:[{2}]*\u200D[{1}])*", of(UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR),
      of(UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC), of(UTF8PROC_BOUNDCLASS_EXTEND));
  const std::string trailing = of_bound_classes(
      {UTF8PROC_BOUNDCLASS_EXTEND, UTF8PROC_BOUNDCLASS_ZWJ, UTF8PROC_BOUNDCLASS_SPACINGMARK});
  return fmt::format("[{}]*(?:{}|{}|[^{}{}])[{}]*", of(UTF8PROC_BOUNDCLASS_PREPEND), hangul, emoji,
                     of(UTF8PROC_BOUNDCLASS_CONTROL), white_space, trailing);
}

}  // namespace

TokenPatterns::TokenPatterns() {
  std::vector<Start> starts(kCodePoints);
  for (std::int32_t c = 0; c < kCodePoints; ++c) {
    if (utf8proc_codepoint_valid(c)) starts[c] = start_of(c);
  }
  const auto of = [&](Start start) {
    return ranges_of([&](std::int32_t c) { return starts[c] == start; });
  };
  const std::string spaces = ranges_of(is_white_space);
  const std::string cluster = cluster_pattern(spaces);
  const std::string joiners = of(Start::joins);
  const std::string letters = of(Start::letters);
  const std::string digits = of(Start::digits);
  const std::string no_keycap = fmt::format("(?!{}\u20E3)", cluster);  // which makes an emoji of it
  const auto run_of = [&](const std::string& own) {
    return fmt::format("(?=[{0}])(?:[{1}]*(?=[{0}]){2}{3})+", own, joiners, no_keycap, cluster);
  };

  words = fmt::format("{}|{}|(?![{}{}])(?:{}|[\\s\\S])", run_of(letters), run_of(digits),
                      of(Start::nothing), joiners, cluster);
  white_space = fmt::format("[^{}]+", spaces);
  run = fmt::format("(?=[{}{}]){}", letters, digits, no_keycap);
  ignorable = fmt::format(
      "[{}]", ranges_of([](std::int32_t c) { return utf8proc_get_property(c)->ignorable != 0; }));
}

}  // namespace reel::onnx
