#include "retriever/span_search.h"

#include <algorithm>

namespace reel {

void SpanSearch::add(int example, Index words, std::span<const TokenSpan> spans) {
  int at = words_;
  for (const auto& [first, last, label] : spans) {
    while (at < words_ + first) outside_.push_back(at++);
    known_.push_back({{words_ + first, at = words_ + last, label}, example});
  }
  words_ += static_cast<int>(words);
  while (at < words_) outside_.push_back(at++);
}

void SpanSearch::Path::add(std::span<const float> cosines) {
  constexpr float kSpanCost = 0.08;  // or one value would break into several
  const auto t = static_cast<int>(closed_.size()) - 1;
  float outside = -1;
  for (const int word : search_.outside_) outside = std::max(outside, cosines[word]);
  const float before = closed_.back().score;
  Way best{before + outside, t};
  const auto keep_better = [](Way& kept, const Way& other) {
    if (other.score > kept.score) kept = other;
  };
  for (std::size_t i = 0; i < open_.size(); ++i) {
    const Known& known = search_.known_[i];
    const auto own = cosines.subspan(known.span.first, known.span.last - known.span.first);
    keep_better(best, {before - kSpanCost + (own.front() + own.back()) / 2, t, &known});
    keep_better(best, {open_[i].score + own.back(), open_[i].first, &known});
    open_[i].score += std::ranges::max(own);
    keep_better(open_[i], {before - kSpanCost + own.front(), t});
  }
  closed_.push_back(best);
  outside_.push_back(outside_.back() + outside);
}

std::vector<SpanSearch::Match> SpanSearch::Path::matches() const {
  std::vector<Match> found;
  for (auto last = static_cast<int>(closed_.size()) - 1; last > 0; last = closed_[last].first) {
    const auto [score, first, known] = closed_[last];
    if (known == nullptr) continue;
    const float lead = score - closed_[first].score - (outside_[last] - outside_[first]);
    found.push_back({first, last, known, lead / static_cast<float>(last - first)});
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace reel
