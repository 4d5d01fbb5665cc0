#pragma once

#include <reel/tasks/data/example.h>

#include <cstdint>
#include <span>

namespace reel {

/// A fold for each example, so that each fold has its share of each intent, and copies of a text
/// stay together. It does not depend on their order.
std::vector<int> deal_into_folds(std::span<const Example> examples, int folds, std::uint64_t seed);

}  // namespace reel
