#include "values/rules.h"

#include <reel/kernels/error.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace reel::values {

WordPattern::WordPattern(const char* items) {
  static const std::map<std::string_view, unsigned> roles = {
      {"<number>", kNumber},   {"<whole>", kWhole},      {"<ordinal>", kOrdinal},
      {"<count>", kCount},     {"<month>", kMonth},      {"<day>", kWhole | kOrdinal},
      {"<weekday>", kWeekday}, {"<unit>", kUnit},        {"<shift>", kShift},
      {"<part>", kPart},       {"<currency>", kCurrency}};
  for (const auto spelt : std::string_view(items) | std::views::split(' ')) {
    std::string_view text(spelt);
    Item& item = items_.emplace_back(Item{.optional = text.size() > 1 && text.ends_with('?')});
    if (item.optional) text.remove_suffix(1);
    if (text.starts_with('<')) {
      item.roles = roles.at(text);
      continue;
    }
    for (const auto word : text | std::views::split('|')) {
      if (word.empty()) throw Error("the pattern {} has an empty word", items);
      item.words.push_back(look_up(std::string_view(word)).text);
    }
  }
}

std::size_t WordPattern::match(Words words, Captures& captures) const {
  std::size_t at = 0, captured = 0;
  for (const Item& item : items_) {
    if (at < words.size() && words[at].is(item.roles)) {
      captures[captured++] = words[at++];
    } else if (at < words.size() && std::ranges::contains(item.words, words[at].text)) {
      ++at;
    } else if (!item.optional) {
      return 0;
    }
  }
  return at;
}

}  // namespace reel::values
