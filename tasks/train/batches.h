#pragma once

#include <reel/tasks/train/task.h>

#include <vector>

namespace reel {

/// One epoch's batches, as numbers of examples, in random order. Each holds examples of like
/// length: a recurrent layer is fastest when every step has a full batch.
std::vector<std::vector<int>> shuffled_batches(std::span<const int> lengths, Index batch,
                                               Index bucket, DataRandom& random);

}  // namespace reel
