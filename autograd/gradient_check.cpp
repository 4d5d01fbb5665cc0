#include <reel/autograd/gradient_check.h>
#include <reel/autograd/ops.h>

#include <algorithm>
#include <cmath>

namespace reel {
namespace {

/// The function as one number: its outputs, summed with fixed random weights. A plain sum would
/// hide mistakes, since a softmax's outputs always sum to 1.
class Objective {
 public:
  Objective(Context& context, const std::function<Var(Tape&)>& function)
      : context_(context), function_(function), step_(context.step()) {}

  double operator()(bool backward) {
    context_.set_step(step_);  // the same dropout masks each time
    Tape tape(context_);
    const Var output = function_(tape);
    if (!weights_.defined()) weights_ = Tensor::normal(context_, output.shape()).detach();
    const Var total = sum(output * tape.constant(weights_));
    if (backward) tape.backward(total);
    return total.value().item();
  }

 private:
  Context& context_;
  const std::function<Var(Tape&)>& function_;
  int step_;
  Tensor weights_;
};

/// Of length 1: along element `probe`, or else at random.
Tensor direction_for(const Tensor& value, Index probe, bool by_element) {
  Context& context = value.context();
  if (by_element) {
    const Tensor flat = Tensor::zeros(context, {value.count()});
    flat.select(0, probe).fill(1);
    return flat.reshape(value.shape());
  }
  Context own(context.device(), {.seed = static_cast<std::uint64_t>(probe)});
  const Tensor random = Tensor::normal(own, value.shape()).on(context);
  return random / sqrt(sum(random * random));
}

/// The objective with `value` moved by `offset`. The value is put back, whatever happens.
double moved_by(Objective& objective, const Tensor& value, const Tensor& offset) {
  const Tensor original = value.clone();
  value += offset;
  try {
    const double result = objective(false);
    value.assign(original);
    return result;
  } catch (...) {
    value.assign(original);
    throw;
  }
}

}  // namespace

GradientCheck check_gradients(Context& context, const Parameters& inputs,
                              const std::function<Var(Tape&)>& function,
                              const GradientCheckOptions& options) {
  if (context.device().real() != DType::f64) {
    throw Error("a gradient check needs f64: use Device::reference(), not {}",
                context.device().name());
  }
  if (inputs.empty()) throw Error("a gradient check needs at least one input");
  Objective objective(context, function);
  for (const auto& input : inputs) input.parameter.clear_grad();
  objective(true);

  GradientCheck check;
  for (const auto& [name, parameter] : inputs) {
    const Tensor& value = parameter.value();
    const bool by_element = value.count() <= options.max_elements;
    for (Index probe = 0; probe < (by_element ? value.count() : options.directions); ++probe) {
      const Scope scope(context);
      const Tensor direction = direction_for(value, probe, by_element);
      const double above = moved_by(objective, value, direction * options.step);
      const double below = moved_by(objective, value, direction * -options.step);
      const double numeric = (above - below) / (2 * options.step);
      const double taped = sum(parameter.grad() * direction).item();
      const double error =
          std::abs(taped - numeric) / std::max({1.0, std::abs(taped), std::abs(numeric)});
      if (error <= check.worst_error || std::isnan(check.worst_error)) continue;
      check = {error <= options.tolerance, error,
               fmt::format("{}, {} {}: the tape gives {}, finite differences give {}", name,
                           by_element ? "element" : "direction", probe, taped, numeric)};
    }
  }
  for (const auto& input : inputs) input.parameter.clear_grad();
  return check;
}

}  // namespace reel
