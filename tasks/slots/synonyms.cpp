#include "slots/synonyms.h"

#include <reel/tasks/text/unicode.h>

#include <algorithm>

#include "slots/known_values.h"

namespace reel {

Synonyms Synonyms::commonest(std::span<const Hints::Synonym> all) {
  std::map<std::pair<std::string, std::string>, std::map<std::string, int>> counts;
  for (const auto& [type, text, value] : all)
    ++counts[{type, spelling_of(tokenize(text, Splitting::words))}][value];
  Synonyms synonyms;
  for (const auto& [key, values] : counts) {
    const auto count_of = [](const auto& value) { return value.second; };
    synonyms.values[key.first][key.second] = std::ranges::max_element(values, {}, count_of)->first;
  }
  return synonyms;
}

Synonyms Synonyms::learn(std::span<const Example> examples, const Hints& hints) {
  std::vector<Hints::Synonym> all = hints.synonyms;
  for (const Example& example : examples) {
    for (const Span& span : example.spans) {
      if (!span.value.empty())
        all.push_back(
            {span.label, std::string(substring(example.text, span.start, span.end)), span.value});
    }
  }
  Synonyms synonyms = commonest(all);
  // A value in another case is that value too.
  for (auto& [type, own] : synonyms.values) {
    for (const auto& [text, value] : std::map(own))
      own.emplace(spelling_of(tokenize(value, Splitting::words)), value);
  }
  return synonyms;
}

std::optional<std::string_view> Synonyms::find(const std::string& type,
                                               std::string_view text) const {
  for (const std::string& scope : {type, std::string()}) {
    const auto own = values.find(scope);
    if (own == values.end()) continue;
    const auto found = own->second.find(spelling_of(tokenize(text, Splitting::words)));
    if (found != own->second.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace reel
