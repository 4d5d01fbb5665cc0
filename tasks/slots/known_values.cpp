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
  for (const auto& [type, values] : lists) {
    for (const std::string& value : values) add(value, type);
  }
}

void KnownValues::add(std::span<const Token> value, const std::string& type) {
  add(spelling_of(value), type);
}

void KnownValues::add_listed(std::span<const Token> value, const std::string& type) {
  add(spelling_of(value), type, 2);
}

void KnownValues::add(std::string_view value, const std::string& type, int times) {
  if (value.empty() || std::ranges::count(value, ' ') >= kMostTokens) return;
  for (std::size_t end = 0; end < value.size(); ++end) {
    if (value[end] == ' ') beginnings_.add(value.substr(0, end));
  }
  const int id = beginnings_.add(value);
  counts_.resize(beginnings_.size());
  counts_[id][type] += times;
}

std::vector<TokenSpan> KnownValues::find(std::span<const Token> tokens,
                                         std::span<const TokenSpan> own) const {
  if (counts_.empty()) return {};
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
      for (const auto& [type, count] : counts_[id]) {
        TokenSpan span{first, last, type};
        if (count > 1 || own.empty() || own.front() != span) found.push_back(std::move(span));
      }
    }
  }
  return found;
}

KnownValues::Lists KnownValues::lists() const {
  Lists lists;
  for (int id = 0; id < beginnings_.size(); ++id) {
    for (const auto& [type, count] : counts_[id]) lists[type].push_back(beginnings_[id]);
  }
  for (auto& [type, values] : lists)
    std::ranges::sort(values);  // so that a loaded model saves alike
  return lists;
}

}  // namespace reel
