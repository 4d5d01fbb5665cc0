#pragma once

#include <reel/autograd/parameter.h>

#include <vector>

namespace reel {

/// A running average of the weights over epochs. Noisy steps leave each epoch's weights somewhere
/// around a good point, and their average is nearer to it.
class WeightAverage {
 public:
  /// Each epoch counts `decay` times as much as the next. With 0 this class does nothing.
  WeightAverage(const Parameters& parameters, double decay);

  /// Adds the weights at the end of this epoch to the average, and puts the average in their place.
  void apply(int epoch) const;
  /// Puts back the weights that `apply` replaced, for training to go on from.
  void undo() const;

  std::vector<Tensor> averages() const;

 private:
  struct Weights {
    Tensor in_use, average, trained;
  };

  std::vector<Weights> weights_;
  double decay_;
};

}  // namespace reel
