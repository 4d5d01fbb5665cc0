#pragma once

// Slot values that the data gives apart from its sentences.

#include <reel/tasks/data/example.h>

#include <map>
#include <set>
#include <span>

namespace reel {

using ValueLists = std::map<std::string, std::set<std::string>>;

/// By name: the hints' lists, and each synonym under the types that have its value.
ValueLists listed_values(std::span<const Example> examples, const Hints& hints);

/// Examples that are one whole span each, for augmentation to swap in: some of each type's listed
/// values, and its values from other roles, so that a role is learned from its context.
std::vector<Example> spare_values(std::span<const Example> examples, const ValueLists& lists);

}  // namespace reel
