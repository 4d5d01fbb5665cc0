#include "data/spoken_examples.h"

#include <fmt/core.h>
#include <reel/tasks/text/spoken.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <utility>

namespace reel {
namespace {

/// A span keeps the words that it overlaps and that no earlier span has.
void rewrite(Example& example) {
  std::string text;
  std::vector<Span> spans;
  auto span = example.spans.begin();
  auto kept = example.spans.end();
  int length = 0;
  for (const SpokenWord& word : spoken_words(example.text)) {
    const int start = text.empty() ? 0 : length + 1;
    length = start + static_cast<int>(code_points(word.text).size());
    text.append(text.empty() ? "" : " ").append(word.text);
    while (span != example.spans.end() && span->end <= word.start) ++span;
    if (span == example.spans.end() || span->start >= word.end) continue;
    if (std::exchange(kept, span) != span) spans.emplace_back(*span).start = start;
    spans.back().end = length;
  }
  example.text = std::move(text);
  example.spans = std::move(spans);
}

}  // namespace

void make_spoken(std::vector<Example>& examples, const ReadOptions& options) {
  for (Example& example : examples) rewrite(example);
  const auto is_silent = [](const Example& example) { return example.text.empty(); };
  const auto first = std::ranges::find_if(examples, is_silent);
  if (first == examples.end()) return;
  const std::string place = first->place;
  options.warn(fmt::format("passed over {}: it has no spoken words ({} in this file)", place,
                           std::erase_if(examples, is_silent)));
}

}  // namespace reel
