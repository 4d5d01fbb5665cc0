// Two ops of our own, and the check that their gradients are right.

#include <reel/autograd/gradient_check.h>
#include <reel/autograd/ops.h>

#include <numeric>
#include <vector>

namespace {

/// x sigmoid(x). It is made of Tensor functions, so it runs on any device.
reel::Var swish(reel::Var x) {
  const reel::Tensor s = sigmoid(x.value());
  const reel::Tensor y = x.value() * s;
  return x.tape().record("swish", y, {x},
                         [=](const reel::Tensor& grad) { x.add_grad(grad * (s + y * (1 - s))); });
}

/// Each element plus all before it. It is computed on the host, so it waits for the device.
reel::Var running_sum(reel::Var x) {
  std::vector<double> sums = x.value().to_vector();
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const auto y = reel::Tensor::from(x.tape().context(), x.shape(), sums);
  return x.tape().record("running_sum", y, {x}, [=](const reel::Tensor& grad) {
    std::vector<double> later = grad.to_vector();
    std::partial_sum(later.rbegin(), later.rend(), later.rbegin());
    x.add_grad(reel::Tensor::from(grad.context(), x.shape(), later));
  });
}

}  // namespace

int main() {
  reel::Context context(reel::Device::reference());
  const reel::Parameter x(reel::Tensor::normal(context, {3, 4}));
  const reel::GradientCheck check = reel::check_gradients(
      context, {{"x", x}}, [&](reel::Tape& tape) { return running_sum(swish(tape.use(x))); });
  fmt::print("{}; the worst is {}\n", check.passed ? "passed" : "failed", check.report);
  return check.passed ? 0 : 1;
}
