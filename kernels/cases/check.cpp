#include <reel/kernels/cases.h>
#include <reel/kernels/error.h>

#include <cmath>
#include <limits>

namespace reel::kernels::cases {
namespace {

constexpr double kDoubleEpsilon = std::numeric_limits<double>::epsilon();

std::vector<Output> run_once(const Setup& setup, const Device& device) {
  Workspace work(device);
  setup(work)(work.backend());
  return work.outputs();
}

double epsilon_of(DType type) {
  if (type == DType::i32) return 0;
  return type == DType::f32 ? std::numeric_limits<float>::epsilon() : kDoubleEpsilon;
}

bool agrees(double got, double wanted, double tolerance) {
  if (std::isnan(wanted)) return std::isnan(got);
  if (std::isinf(wanted)) return got == wanted;
  return std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted));  // false for a NaN
}

struct Objective {
  double value = 0;
  double magnitude = 0;  // of its terms, which sets its rounding error
};

/// The objective with `input` moved by `distance` along `direction`.
Objective objective_at(Workspace& work, const Step& step, const Real* input,
                       const Values& direction, double distance) {
  const Values start = work.read(input);
  Values moved = start;
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += distance * direction[i];
  work.write(input, moved);
  step(work.backend());
  work.write(input, start);

  Objective sum;
  for (const auto& term : work.objective) {
    const Values output = work.read(term.output);
    const Values weights =
        term.weights != nullptr ? work.read(term.weights) : Values(output.size(), 1);
    for (std::size_t i = 0; i < output.size(); ++i) {
      if (std::isnan(weights[i])) continue;  // a spare row
      sum.value += weights[i] * output[i];
      sum.magnitude += std::abs(weights[i] * output[i]);
    }
  }
  return sum;
}

/// What one step writes to `grad`, or adds to it, along `direction`.
double slope_along(Workspace& work, const Step& step, const Real* grad, const Values& direction) {
  work.write(grad, Values(direction.size(), 0));
  step(work.backend());
  const Values slopes = work.read(grad);
  double slope = 0;
  for (std::size_t i = 0; i < slopes.size(); ++i) slope += slopes[i] * direction[i];
  return slope;
}

}  // namespace

std::vector<Output> run(const Case& row, const Device& device) {
  return run_once(row.setup, device);
}

std::vector<Output> expected(const Case& row) {
  return run_once(row.shortcut ? row.shortcut : row.setup, Device::reference());
}

std::string mismatch(const Case& row, const std::vector<Output>& got,
                     const std::vector<Output>& wanted) {
  if (got.empty() || got.size() != wanted.size()) {
    return fmt::format("{}: {} outputs for the reference's {}", row.name, got.size(),
                       wanted.size());
  }
  for (std::size_t out = 0; out < got.size(); ++out) {
    const auto& [name, type, values, product_error] = got[out];
    const Values& right = wanted[out].values;
    if (row.shortcut ? right.empty() : values.size() != right.size()) {
      return fmt::format("{}: {} has {} elements, not {}", row.name, name, values.size(),
                         right.size());
    }
    const auto roundings = static_cast<double>(row.roundings);
    // TF32's worst case would let nearly anything pass. Its errors add up as a random walk does.
    const double slack = type == DType::i32 ? 0 : 2 * std::sqrt(roundings) * product_error;
    const double tolerance = roundings * epsilon_of(type) + slack;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = right[i % right.size()];
      if (agrees(values[i], value, tolerance)) continue;
      return fmt::format("{}: {}[{}] is {:.9g}, not {:.9g}", row.name, name, i, values[i], value);
    }
  }
  return {};
}

std::string gradient_mismatch(const Case& row) {
  constexpr double kDistance = 1e-6;
  Workspace work(Device::reference());
  const Step step = row.setup(work);
  if (work.gradients.empty()) return fmt::format("{}: declares no gradient", row.name);
  for (const auto& [input, grad] : work.gradients) {
    const Values direction = work.uniform(std::ssize(work.read(input)));
    const double slope = slope_along(work, step, grad, direction);
    const Objective above = objective_at(work, step, input, direction, kDistance);
    const Objective below = objective_at(work, step, input, direction, -kDistance);
    const double measured = (above.value - below.value) / (2 * kDistance);
    const double noise = 4 * kDoubleEpsilon * above.magnitude / kDistance;
    if (std::abs(slope - measured) <= 1e-7 * (1 + std::abs(slope)) + noise) continue;
    return fmt::format("{}: {} gives a slope of {:.9g}, and finite differences {:.9g}", row.name,
                       work.name_of(grad), slope, measured);
  }
  return {};
}

}  // namespace reel::kernels::cases
