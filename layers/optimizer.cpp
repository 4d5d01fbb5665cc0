#include <reel/layers/optimizer.h>

#include <algorithm>
#include <limits>

namespace reel {
namespace {

void expect_below(double value, double limit, std::string_view name) {
  const bool valid = value >= 0 && value < limit;
  if (!valid) throw Error("the optimiser's {} must be in [0, {}), not {}", name, limit, value);
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Context& context_of(const Parameters& parameters) {
  if (parameters.empty()) throw Error("an optimiser needs at least one parameter");
  return parameters.front().parameter.value().context();
}

}  // namespace

Optimizer::Optimizer(Rule rule, const Parameters& parameters, const OptimizerOptions& options)
    : context_(&context_of(parameters)),
      rule_(rule),
      options_(options),
      learning_rate_(keep_zeros({})),
      steps_(keep_zeros({}, DType::i32)),
      grad_norm_(keep_zeros({})) {
  expect_below(options.momentum, 1, "momentum");
  expect_below(options.variance_decay.value_or(0), 1, "variance_decay");
  expect_below(options.epsilon, kInfinity, "epsilon");
  expect_below(options.weight_decay, kInfinity, "weight_decay");
  expect_below(options.clip_norm, kInfinity, "clip_norm");
  set_learning_rate(options.learning_rate);

  for (const auto& [name, parameter] : parameters) {
    // Layers may share a parameter, which must still be updated once.
    if (std::ranges::contains(parameters_, parameter)) continue;
    parameters_.push_back(parameter);
    const Tensor value = parameter.value().on(*context_);
    const Tensor& touched = parameter.touched();
    gradients_.append_range(std::array{parameter.grad(), touched});  // which freezing would free
    trainables_.push_back(
        {.rows = touched.defined() ? value.size(0) : 1,
         .width = touched.defined() ? value.shape().without(0).count() : value.count(),
         .value = value.reals(),
         .grad = parameter.grad().reals(),
         .momentum = rule != Rule::rmsprop ? keep_zeros(value.shape()).reals() : nullptr,
         .variance = rule != Rule::sgd ? keep_zeros(value.shape()).reals() : nullptr,
         .touched = touched.defined() ? touched.ints() : nullptr});
  }
}

void Optimizer::step() {
  kernels::Backend& backend = context_->backend();
  for (const Parameter& parameter : parameters_) parameter.grad();  // throws if it is frozen
  const bool clips = options_.clip_norm > 0;
  if (clips) backend.grad_norm({trainables_, grad_norm_.reals()});
  backend.increment(steps_.ints());
  backend.update(
      {.rule = rule_,
       .parameters = trainables_,
       .learning_rate = learning_rate_.reals(),
       .step = steps_.ints(),
       .momentum_decay = options_.momentum,
       .variance_decay = options_.variance_decay.value_or(rule_ == Rule::adam ? 0.999 : 0.99),
       .epsilon = options_.epsilon,
       .weight_decay = options_.weight_decay,
       .grad_norm = clips ? grad_norm_.reals() : nullptr,
       .max_norm = options_.clip_norm});
}

void Optimizer::set_learning_rate(double rate) {
  expect_below(rate, kInfinity, "learning rate");
  learning_rate_.fill(rate);
}

Tensor Optimizer::keep_zeros(const Shape& shape, std::optional<DType> type) {
  state_.push_back(Tensor::lasting(*context_, shape, type));
  state_.back().fill(0);
  return state_.back();
}

}  // namespace reel
