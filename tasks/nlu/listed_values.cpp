#include "nlu/listed_values.h"

#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <random>

namespace reel {

ValueLists listed_values(std::span<const Example> examples, const Hints& hints) {
  ValueLists lists;
  std::map<std::string, std::set<std::string>> types_of;  // each folded text or value
  for (const auto& [name, entries] : hints.lists) {
    lists[name].insert(entries.begin(), entries.end());
    for (const std::string& entry : entries) {
      if (!hints.synonyms.empty()) types_of[fold(entry)].insert(name);
    }
  }
  if (hints.synonyms.empty()) return lists;
  for (const Example& example : examples) {
    for (const Span& span : example.spans) {
      types_of[fold(substring(example.text, span.start, span.end))].insert(span.label);
      if (!span.value.empty()) types_of[fold(span.value)].insert(span.label);
    }
  }
  // A value may be known only through another of its synonyms.
  const auto direct = types_of;
  for (const auto& [type, text, value] : hints.synonyms) {
    const auto own = direct.find(fold(text));
    if (own != direct.end()) types_of[fold(value)].insert(own->second.begin(), own->second.end());
  }
  for (const auto& [type, text, value] : hints.synonyms) {
    for (const std::string& own : type.empty() ? types_of[fold(value)] : std::set{type})
      lists[own].insert(text);
  }
  return lists;
}

std::vector<Example> spare_values(std::span<const Example> examples, const ValueLists& lists) {
  constexpr int kMostOfAType = 300;
  constexpr std::size_t kLongest = 100;  // in bytes; anything longer is no value
  std::map<std::string, std::set<std::pair<std::string, std::string>>> parts;  // roles and groups
  ValueLists seen;
  for (const Example& example : examples) {
    for (const Span& span : example.spans) {
      parts[span.label].emplace(span.role, span.group);
      seen[span.label].emplace(substring(example.text, span.start, span.end));
    }
  }
  std::vector<Example> spares;
  for (const auto& [type, roles] : parts) {
    std::vector<std::string> texts;
    const auto take = [&](const std::set<std::string>& all) {
      std::ranges::sample(all, std::back_inserter(texts), kMostOfAType, std::mt19937());
    };
    if (lists.contains(type)) take(lists.at(type));
    if (roles.size() > 1) take(seen[type]);
    std::erase_if(texts, [](const std::string& text) { return text.size() > kLongest; });
    for (const std::string& text : texts) {
      const auto length = static_cast<int>(code_points(text).size());
      for (const auto& [role, group] : roles)
        spares.push_back({text, {}, {{0, length, type, role, group}}, true});
    }
  }
  return spares;
}

}  // namespace reel
