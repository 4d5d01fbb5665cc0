#pragma once

#include <reel/tasks/train/trainer.h>

#include <utility>
#include <vector>

namespace reel {

/// Keeps a copy of the weights from the epoch that did best on dev.
class BestWeights {
 public:
  explicit BestWeights(Parameters parameters) : parameters_(std::move(parameters)) {}

  /// Keeps the present weights if `dev` is the best so far, and says whether it is.
  bool offer(const Evaluation& dev) {
    double total = 0;
    for (const Figure& score : dev.scores) total += score.value;
    const std::pair merit(total, -dev.loss);  // the loss breaks ties
    if (!copies_.empty() && merit <= best_merit_) return false;
    best_merit_ = merit;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const Tensor& value = parameters_[i].parameter.value();
      if (i == copies_.size()) copies_.push_back(Tensor::lasting(value.context(), value.shape()));
      copies_[i].assign(value);
    }
    return true;
  }

  const std::vector<Tensor>& copies() const { return copies_; }

  /// Does nothing if nothing was offered.
  void restore() const {
    for (std::size_t i = 0; i < copies_.size(); ++i)
      parameters_[i].parameter.value().assign(copies_[i]);
  }

 private:
  Parameters parameters_;
  std::vector<Tensor> copies_;
  std::pair<double, double> best_merit_;
};

}  // namespace reel
