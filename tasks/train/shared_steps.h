#pragma once

#include <reel/tasks/train/ranks.h>

#include "train/tally.h"

namespace reel {

/// Data parallelism. Every rank has the whole model and draws the same batches, but finds the
/// gradients of only its own part of each. Their sum is the whole batch's gradient, so all make the
/// same update, and it is the one that a single process would have made.
class SharedSteps {
 public:
  SharedSteps(Context& context, Task& task, Ranks& ranks);

  /// Leaves the whole batch's gradients in the parameters, and this rank's part in the tally.
  /// `lengths` are of all the examples.
  void find_gradients(std::span<const int> batch, std::span<const int> lengths, Tally& tally);

  // Machines of different kinds round differently. They must still not drift apart, and must stop
  // at the same epoch. So these give every rank what rank 0 has.

  void agree_on_weights();
  void agree_on(std::optional<Evaluation>& dev);

 private:
  void add_up_gradients();
  /// Marks the rows of a table that any rank has a gradient for, and lists them. If they are nearly
  /// all, it gives no list: sending the rest costs less than picking them out.
  Tensor rows_in_use(const Parameter& table);

  Context& context_;
  Task& task_;
  Ranks& ranks_;
  std::vector<Parameter> parameters_;
  Tensor weight_;  // of this rank's loss
  // On the host, and kept from step to step.
  std::vector<float> sums_;
  std::vector<int> marks_, rows_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace reel
