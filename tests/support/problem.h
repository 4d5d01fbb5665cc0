#pragma once

// A differentiable function with its inputs, and the checks that every op and layer goes through.

#include <reel/autograd/gradient_check.h>
#include <reel/autograd/ops.h>

#include <functional>
#include <map>
#include <string>

#include "support/checks.h"
#include "support/devices.h"

namespace reel {

struct Problem {
  Parameters inputs;
  std::function<Var(Tape&)> function;
};

/// Random numbers depend on no device, so this makes the same problem on each.
using MakeProblem = std::function<Problem(Context&)>;

/// The "output", and each input's gradient under the input's name.
using Outcome = std::map<std::string, Values>;

inline Parameter random_parameter(Context& context, const Shape& shape) {
  return Parameter(Tensor::uniform(context, shape));
}

inline Var flat(Var x) { return reshape(x, {x.value().count()}); }

/// One training pass, in which element i of the output is given the gradient cos(i).
inline Outcome outcome_of(Context& context, const Problem& problem) {
  Tape tape(context);
  const Var output = problem.function(tape);
  Values grad(output.value().count());
  for (std::size_t i = 0; i < grad.size(); ++i) grad[i] = std::cos(i);
  tape.backward(output, Tensor::from(context, output.shape(), grad));

  Outcome outcome = {{"output", output.value().to_vector()}};
  for (const auto& [name, parameter] : problem.inputs) {
    EXPECT_TRUE(outcome.emplace(name, parameter.grad().to_vector()).second) << "two of " << name;
    parameter.clear_grad();
  }
  return outcome;
}

inline Outcome reference_outcome(const MakeProblem& make) {
  Context context(Device::reference());
  return outcome_of(context, make(context));
}

inline void expect_same(const Outcome& got, const Outcome& wanted, double tolerance) {
  ASSERT_EQ(got.size(), wanted.size());
  for (const auto& [name, values] : wanted) {
    EXPECT_TRUE(near(got.at(name), values, tolerance)) << name;
  }
}

inline void expect_right_gradients(const MakeProblem& make,
                                   const GradientCheckOptions& options = {}) {
  Context context(Device::reference());
  const Problem problem = make(context);
  const GradientCheck check = check_gradients(context, problem.inputs, problem.function, options);
  EXPECT_TRUE(check.passed) << check.report;
}

inline void expect_on_every_device(const MakeProblem& make, const Outcome& wanted) {
  on_every_device([&](Context& context) {
    expect_same(outcome_of(context, make(context)), wanted, tolerance_of(context));
  });
}

/// The gradients agree with finite differences, and every device with the reference.
inline void expect_sound(const MakeProblem& make) {
  expect_right_gradients(make);
  expect_on_every_device(make, reference_outcome(make));
}

}  // namespace reel
