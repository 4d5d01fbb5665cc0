#pragma once

#include <reel/tasks/text/vocabulary.h>

#include <string>
#include <utility>
#include <vector>

namespace reel {

/// Texts under names, in the order in which the names first come.
class Groups {
 public:
  using Group = std::pair<std::string, std::vector<std::string>>;

  std::vector<std::string>& operator[](const std::string& name) {
    const int id = names_.add(name);
    if (id == std::ssize(groups_)) groups_.push_back({name, {}});
    return groups_[id].second;
  }

  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }

 private:
  Vocabulary names_;
  std::vector<Group> groups_;
};

}  // namespace reel
