// A tensor, a view of it, and one gradient.

#include <fmt/format.h>
#include <reel/autograd/ops.h>

using reel::Tensor;

namespace {

void show(const char* name, const Tensor& x) {
  fmt::print("{:<10} {:<7} {:g}\n", name, x.shape().text(), fmt::join(x.to_vector(), " "));
}

}  // namespace

int main() {
  reel::Context context(reel::Device::reference());

  const Tensor a = Tensor::from(context, {2, 3}, std::vector<double>{1, 2, 3, 4, 5, 6});
  show("a", a);
  show("transpose", a.transpose());
  show("a + row 0", a + a.select(0, 0));
  show("product", matmul(a, a.transpose()));

  reel::Tape tape(context);
  const reel::Var x = tape.variable(Tensor::full(context, {}, 3));
  const reel::Var y = x * x + x;
  tape.backward(y);
  show("y", y.value());
  show("dy/dx", x.grad());
  return x.grad().item() == 7 ? 0 : 1;
}
