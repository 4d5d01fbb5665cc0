#include "slots/known_values.h"

#include <reel/kernels/types.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>

namespace reel {
namespace {

// Anything longer is free text, which will not come again.
constexpr int kMostTokens = 12;

}  // namespace

std::string spelling_of(std::span<const Token> tokens) {
  std::string joined;
  for (const Token& token : tokens)
    joined.append(joined.empty() ? 0 : 1, ' ').append(fold(token.text));
  return joined;
}

KnownValues::KnownValues(const Lists& lists) {
  std::size_t count = 0;
  for (const auto& [type, values] : lists) count += values.size();
  beginnings_.reserve(2 * count);  // most values have a word or two
  first_uses_.reserve(2 * count);
  uses_.reserve(count);
  for (const auto& [type, values] : lists) {
    const int type_id = types_.add(type);
    for (const std::string& value : values) add(value, type_id, 1, false);
  }
}

void KnownValues::add(std::span<const Token> value, const std::string& type) {
  add(spelling_of(value), types_.add(type));
}

void KnownValues::add_listed(std::span<const Token> value, const std::string& type) {
  add(spelling_of(value), types_.add(type), 2);
}

void KnownValues::add(std::string_view value, int type_id, int times, bool may_repeat) {
  if (value.empty() || std::ranges::count(value, ' ') >= kMostTokens) return;
  for (std::size_t end = 0; end < value.size(); ++end) {
    if (value[end] == ' ') beginnings_.add(value.substr(0, end));
  }
  const int id = beginnings_.add(value);
  first_uses_.resize(beginnings_.size(), kNone);
  int use = may_repeat ? first_uses_[id] : kNone;
  while (use != kNone && uses_[use].type != type_id) use = uses_[use].next;
  if (use != kNone) {
    uses_[use].count += times;
    return;
  }
  uses_.push_back({type_id, times, first_uses_[id]});
  first_uses_[id] = static_cast<int>(uses_.size()) - 1;
}

std::vector<TokenSpan> KnownValues::find(std::span<const Token> tokens,
                                         std::span<const TokenSpan> own) const {
  if (uses_.empty()) return {};
  std::vector<std::string> words;
  words.reserve(tokens.size());
  for (const Token& token : tokens) words.push_back(fold(token.text));

  std::vector<TokenSpan> found;
  for (int first = 0; first < std::ssize(words); ++first) {
    while (!own.empty() && own.front().first < first) own = own.subspan(1);
    std::string run;
    for (int last = first + 1; last <= std::ssize(words); ++last) {
      const int id = beginnings_.find(run.append(run.empty() ? "" : " ").append(words[last - 1]));
      if (id == kNone) break;
      const Index before = std::ssize(found);
      for (int use = first_uses_[id]; use != kNone; use = uses_[use].next) {
        TokenSpan span{first, last, types_[uses_[use].type]};
        if (uses_[use].count > 1 || own.empty() || own.front() != span)
          found.push_back(std::move(span));
      }
      std::reverse(found.begin() + before, found.end());  // the chain has the latest first
    }
  }
  return found;
}

KnownValues::Lists KnownValues::lists() const {
  Lists lists;
  for (int id = 0; id < beginnings_.size(); ++id) {
    for (int use = first_uses_[id]; use != kNone; use = uses_[use].next) {
      lists[types_[uses_[use].type]].push_back(beginnings_[id]);
    }
  }
  for (auto& [type, values] : lists)
    std::ranges::sort(values);  // so that a loaded model saves alike
  return lists;
}

}  // namespace reel
