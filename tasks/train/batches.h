#pragma once

#include <reel/tasks/train/task.h>

#include <vector>

namespace reel {

/// One epoch's batches, as numbers of examples, in random order. Each holds examples of like
/// length: a recurrent layer is fastest when every step has a full batch.
std::vector<std::vector<int>> shuffled_batches(std::span<const int> lengths, Index batch,
                                               Index bucket, DataRandom& random);

/// One epoch's batches, with the examples as they stand.
std::vector<std::vector<int>> ordered_batches(Index examples, Index batch);

/// For prediction, where any batches give the same answers: examples of like length, in batches
/// that are large enough to be fast and small enough to stay in the cache.
std::vector<std::vector<int>> batches_by_length(std::span<const int> lengths,
                                                int least_rows = 2048);

std::vector<int> lengths_of(std::span<const std::vector<int>> sequences);

/// For Task::weigh: what `own` has of the sum of `count(example)` over `whole`.
double share_of(std::span<const int> own, std::span<const int> whole, const auto& count) {
  const auto total = [&](std::span<const int> examples) {
    double sum = 0;
    for (const int example : examples) sum += static_cast<double>(count(example));
    return sum;
  };
  return total(own) / std::max(1.0, total(whole));
}

/// For Context::replay: the same for the same sizes.
std::uint64_t key_of(std::initializer_list<Index> sizes);

}  // namespace reel
