#pragma once

#include <reel/tasks/score/scores.h>

#include <set>

namespace reel {

/// Those that both have.
Labels common_labels(const Labels& a, const Labels& b);

/// Drops all other labels, so that a score counts only these.
class LabelFilter {
 public:
  explicit LabelFilter(const Labels& kept);

  void apply(Example& example) const;
  void apply(Answer& answer) const;

 private:
  void keep(std::vector<std::string>& intents) const;

  std::set<std::string> intents_, types_;
};

}  // namespace reel
