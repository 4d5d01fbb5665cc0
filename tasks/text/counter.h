#pragma once

#include <reel/tasks/text/vocabulary.h>

namespace reel {

/// Distinct strings, and how often each was added.
struct Counter {
  Vocabulary strings;
  std::vector<int> counts;

  int add(std::string_view string) {
    const int id = strings.add(string);
    counts.resize(strings.size());
    ++counts[id];
    return id;
  }
};

}  // namespace reel
