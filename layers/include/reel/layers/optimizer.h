#pragma once

#include <reel/autograd/parameter.h>

#include <vector>

namespace reel {

struct OptimizerOptions {
  double learning_rate = 0.001;
  /// How much of the average gradient each step keeps: SGD's momentum, and Adam's beta 1.
  double momentum = 0.9;
  /// The same for the average squared gradient: Adam's beta 2, and RMSprop's alpha.
  /// Without a value, 0.999 for Adam and 0.99 for RMSprop.
  std::optional<double> variance_decay;
  double epsilon = 1e-8;
  /// Decoupled, as in AdamW: each step multiplies a weight by 1 - learning_rate * weight_decay.
  double weight_decay = 0;
  /// Gradients are scaled down together when their norm is above this. 0 for no clipping.
  double clip_norm = 0;
};

/// Updates parameters from their gradients, all in one kernel, through the context that made them.
/// Of a parameter that is updated by rows, rows without a gradient stay as they are.
class Optimizer {
 public:
  using Rule = kernels::UpdateRule;

  Optimizer(Rule rule, const Parameters& parameters, const OptimizerOptions& options = {});

  /// Also clears the gradients.
  void step();

  /// Call it outside Context::replay, which would repeat the same rate.
  void set_learning_rate(double rate);

  /// The norm of the gradients at the last step, before clipping. Kept only when clipping.
  const Tensor& grad_norm() const { return grad_norm_; }

  /// What it remembers between steps. Put back with the weights, these continue a run exactly.
  const std::vector<Tensor>& state() const { return state_; }

 private:
  Tensor keep_zeros(const Shape& shape, std::optional<DType> type = {});

  Context* context_;
  Rule rule_;
  OptimizerOptions options_;
  std::vector<Parameter> parameters_;
  std::vector<Tensor> state_, gradients_;
  std::vector<kernels::Trainable> trainables_;  // points into the three above
  Tensor learning_rate_, steps_, grad_norm_;    // on the device, so that a step can be replayed
};

class Sgd : public Optimizer {
 public:
  explicit Sgd(const Parameters& parameters, const OptimizerOptions& options = {})
      : Optimizer(Rule::sgd, parameters, options) {}
};

class RmsProp : public Optimizer {
 public:
  explicit RmsProp(const Parameters& parameters, const OptimizerOptions& options = {})
      : Optimizer(Rule::rmsprop, parameters, options) {}
};

/// With a `weight_decay`, this is AdamW.
class Adam : public Optimizer {
 public:
  explicit Adam(const Parameters& parameters, const OptimizerOptions& options = {})
      : Optimizer(Rule::adam, parameters, options) {}
};

}  // namespace reel
