#include "train/batches.h"

#include <algorithm>
#include <numeric>

namespace reel {

std::vector<std::vector<int>> shuffled_batches(std::span<const int> lengths, Index batch,
                                               Index bucket, DataRandom& random) {
  std::vector<int> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  const auto run = [&](Index first, Index size) {
    return std::span(order).subspan(first, std::min(size, std::ssize(order) - first));
  };
  for (Index first = 0; first < std::ssize(order); first += batch * bucket) {
    std::ranges::stable_sort(run(first, batch * bucket), {}, [&](int i) { return lengths[i]; });
  }
  std::vector<std::vector<int>> batches;
  for (Index first = 0; first < std::ssize(order); first += batch) {
    batches.emplace_back(run(first, batch).begin(), run(first, batch).end());
  }
  std::ranges::shuffle(batches, random);
  return batches;
}

}  // namespace reel
