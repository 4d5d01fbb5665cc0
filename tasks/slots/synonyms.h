#pragma once

#include <reel/tasks/data/example.h>

#include <map>
#include <span>

namespace reel {

/// What slots' texts stand for, such as "New York" for "ny". Each type has its own.
struct Synonyms {
  /// From the hints and the examples' values. Where they disagree, the commonest wins.
  static Synonyms learn(std::span<const Example> examples, const Hints& hints);
  static Synonyms commonest(std::span<const Hints::Synonym> all);

  std::optional<std::string_view> find(const std::string& type, std::string_view text) const;

  /// By type, which is empty for any, and then by the text as `spelling_of` gives it.
  std::map<std::string, std::map<std::string, std::string>> values;
};

}  // namespace reel
