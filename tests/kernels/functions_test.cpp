// The vector exp, log, sigmoid and tanh, against the standard library's in double.

#include <cmath>
#include <limits>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

using Float = std::numeric_limits<float>;

/// Every binade of both signs, a fine grid where the functions bend, and the special values.
Values arguments() {
  Values x = {0,
              kNaN,
              kInf,
              -kInf,
              Float::max(),
              Float::lowest(),
              1 + Float::epsilon(),
              1 - Float::epsilon()};
  double size = Float::min();
  while (size < Float::max()) {
    x.insert(x.end(), {static_cast<float>(size), -static_cast<float>(size)});
    size *= 1.03;
  }
  for (int i = -20000; i <= 20000; ++i) x.push_back(static_cast<float>(i * 0.00551));
  return x;
}

/// Within `epsilons` of the exact value. Results next to the denormal range may be flushed to zero.
void expect_accurate(MapOp op, double (*exact)(double), double epsilons) {
  const Values x = arguments();
  for (const Device& device : cpu_devices()) {
    Workspace work(device);
    const Index count = std::ssize(x);
    Real* out = work.blank(count);
    work.backend().map({op, {1, {count}, out, {1}, {work.reals(x), {1}}}});
    const Values got = work.read(out);
    for (Index i = 0; i < count; ++i) {
      const double wanted = exact(x[i]);
      const double size = std::abs(wanted);
      bool right = std::abs(got[i] - wanted) <= epsilons * Float::epsilon() * size;
      if (size < 2 * Float::min()) right = right || got[i] == 0;
      if (size > Float::max()) right = got[i] == std::copysign(kInf, wanted);
      if (std::isnan(wanted)) right = std::isnan(got[i]);
      ASSERT_TRUE(right) << device.name()
                         << fmt::format(": f({}) is {}, not {}", x[i], got[i], wanted);
    }
  }
}

TEST(Functions, ExpIsAccurate) {
  expect_accurate(MapOp::exp, [](double x) { return std::exp(x); }, 2);
}

TEST(Functions, LogIsAccurate) {
  expect_accurate(MapOp::log, [](double x) { return std::log(x); }, 2);
}

TEST(Functions, SigmoidIsAccurate) {
  expect_accurate(MapOp::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }, 3);
}

TEST(Functions, TanhIsAccurate) {
  expect_accurate(MapOp::tanh, [](double x) { return std::tanh(x); }, 3);
}

TEST(Functions, DenormalInputsActAsZero) {
  for (const Device& device : cpu_devices()) {
    Workspace work(device);
    const auto of_denormals = [&](MapOp op) {
      Real* out = work.blank(17);
      work.backend().map({op, {1, {17}, out, {1}, {work.reals(Values(17, 1e-41)), {1}}}});
      return work.read(out);
    };
    EXPECT_EQ(of_denormals(MapOp::exp), Values(17, 1)) << device.name();
    EXPECT_EQ(of_denormals(MapOp::log), Values(17, -kInf)) << device.name();
    EXPECT_EQ(of_denormals(MapOp::sigmoid), Values(17, 0.5)) << device.name();
    EXPECT_EQ(of_denormals(MapOp::tanh), Values(17, 0)) << device.name();
  }
}

}  // namespace
}  // namespace reel::kernels::cases
