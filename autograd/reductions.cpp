#include <reel/autograd/ops.h>

namespace reel {
namespace {

Var flatten(Var x) { return reshape(x, {x.value().count()}); }

}  // namespace

Var sum(Var x, int axis) {
  return x.tape().record("sum", sum(x.value(), axis), {x}, [=](const Tensor& grad) {
    x.add_grad(grad.unsqueeze(axis).broadcast_to(x.shape()));
  });
}

Var mean(Var x, int axis) { return sum(x, axis) / static_cast<double>(x.size(axis)); }

Var max(Var x, int axis) {
  const Tensor y = max(x.value(), axis).value;
  return x.tape().record("max", y, {x}, [=](const Tensor& grad) {
    const Tensor won = equal(x.value(), y.unsqueeze(axis));
    x.add_grad(won * (grad / sum(won, axis)).unsqueeze(axis));
  });
}

Var sum(Var x) { return sum(flatten(x), 0); }
Var mean(Var x) { return mean(flatten(x), 0); }
Var max(Var x) { return max(flatten(x), 0); }

}  // namespace reel
