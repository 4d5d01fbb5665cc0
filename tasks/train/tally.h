#pragma once

#include <reel/tasks/train/task.h>

#include <array>

namespace reel {

/// Adds up losses and accuracies on the device, so that a step never has to wait for it.
class Tally {
 public:
  explicit Tally(Context& context) : sums_(Tensor::lasting(context, {1 + kMaxAccuracies, 2})) {
    clear();
  }

  void clear() const { sums_.fill(0); }

  void add(const StepResult& step) {
    if (std::ssize(step.accuracies) > kMaxAccuracies) {
      throw Error("a task may report at most {} accuracies", kMaxAccuracies);
    }
    add(0, step.loss.value(), Tensor::full(sums_.context(), {}, 1));
    count_ = std::ssize(step.accuracies);
    for (Index i = 0; i < count_; ++i) {
      names_[i] = step.accuracies[i].name;
      add(1 + i, step.accuracies[i].right, step.accuracies[i].total);
    }
  }

  // These wait for the device.

  double loss() const { return ratio(0); }

  Evaluation evaluation() const {
    Evaluation result{.loss = loss()};
    for (Index i = 0; i < count_; ++i) result.scores.push_back({names_[i], ratio(1 + i)});
    return result;
  }

 private:
  static constexpr Index kMaxAccuracies = 4;

  Tensor cell(Index row, Index column) const { return sums_.select(0, row).select(0, column); }

  void add(Index row, const Tensor& part, const Tensor& whole) const {
    cell(row, 0) += part.reshape({});
    cell(row, 1) += whole.reshape({});
  }

  double ratio(Index row) const { return cell(row, 0).item() / std::max(1.0, cell(row, 1).item()); }

  Tensor sums_;  // a part and a whole in each row: the loss and the steps, then each accuracy
  std::array<const char*, kMaxAccuracies> names_{};
  Index count_ = 0;
};

}  // namespace reel
