#pragma once

#include <reel/tasks/train/ranks.h>
#include <reel/tasks/train/task.h>

#include <algorithm>
#include <array>

namespace reel {

/// Adds up losses and accuracies on the device, so that a step never has to wait for it.
class Tally {
  static constexpr Index kMaxAccuracies = 4;
  using Ratios = std::array<double, 1 + kMaxAccuracies>;

 public:
  /// With `ranks`, each adds its own part of every step, and the results are of the whole.
  Tally(Context& context, Ranks* ranks)
      : sums_(Tensor::lasting(context, {1 + kMaxAccuracies, 2})), ranks_(ranks) {
    clear();
  }

  void clear() const { sums_.fill(0); }

  void add(const StepResult& step) {
    if (std::ssize(step.accuracies) > kMaxAccuracies) {
      throw Error("a task may report at most {} accuracies", kMaxAccuracies);
    }
    const bool counts_steps = ranks_ == nullptr || ranks_->rank() == 0;
    add(0, step.loss.value(), Tensor::full(sums_.context(), {}, counts_steps ? 1 : 0));
    count_ = std::ssize(step.accuracies);
    for (Index i = 0; i < count_; ++i) {
      names_[i] = step.accuracies[i].name;
      add(1 + i, step.accuracies[i].right, step.accuracies[i].total);
    }
  }

  const Tensor& sums() const { return sums_; }

  // These wait for the device, and for the other ranks.

  double loss() const { return ratios()[0]; }

  Evaluation evaluation() const {
    const Ratios all = ratios();
    Evaluation result{.loss = all[0]};
    for (Index i = 0; i < count_; ++i) result.scores.push_back({names_[i], all[1 + i]});
    return result;
  }

 private:
  Tensor cell(Index row, Index column) const { return sums_.select(0, row).select(0, column); }

  void add(Index row, const Tensor& part, const Tensor& whole) const {
    cell(row, 0) += part.reshape({});
    cell(row, 1) += whole.reshape({});
  }

  Ratios ratios() const {
    std::array<double, 2 * (1 + kMaxAccuracies)> sums{};
    with_type(sums_.type(), [&]<class T>(T) {
      std::array<T, sums.size()> stored{};
      sums_.context().backend().download(stored.data(), sums_.data(), sizeof stored);
      std::ranges::copy(stored, sums.begin());
    });
    if (ranks_ != nullptr) {
      std::vector<float> totals(sums.begin(), sums.end());
      ranks_->sum(totals);
      std::ranges::copy(totals, sums.begin());
    }
    Ratios all{};
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = sums[2 * i] / std::max(1.0, sums[2 * i + 1]);
    return all;
  }

  Tensor sums_;  // a part and a whole in each row: the loss and the steps, then each accuracy
  Ranks* ranks_;
  std::array<const char*, kMaxAccuracies> names_{};
  Index count_ = 0;
};

}  // namespace reel
