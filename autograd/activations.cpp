#include <reel/autograd/ops.h>

namespace reel {

Var exp(Var x) {
  const Tensor y = exp(x.value());
  return x.tape().record("exp", y, {x}, [=](const Tensor& grad) { x.add_grad(grad * y); });
}

Var log(Var x) {
  return x.tape().record("log", log(x.value()), {x},
                         [=](const Tensor& grad) { x.add_grad(grad / x.value()); });
}

Var sqrt(Var x) {
  const Tensor y = sqrt(x.value());
  return x.tape().record("sqrt", y, {x}, [=](const Tensor& grad) { x.add_grad(grad / (2 * y)); });
}

Var abs(Var x) {
  const Tensor sign = greater(x.value(), 0) - greater(0, x.value());
  return x.tape().record("abs", x.value() * sign, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * sign); });
}

Var sigmoid(Var x) {
  const Tensor y = sigmoid(x.value());
  return x.tape().record("sigmoid", y, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * y * (1 - y)); });
}

Var tanh(Var x) {
  const Tensor y = tanh(x.value());
  return x.tape().record("tanh", y, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * (1 - y * y)); });
}

Var gelu(Var x) {
  return x.tape().record("gelu", gelu(x.value()), {x},
                         [=](const Tensor& grad) { x.add_grad(gelu_grad(x.value(), grad)); });
}

Var relu(Var x) {
  const Tensor y = maximum(x.value(), 0);
  return x.tape().record("relu", y, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * greater(y, 0)); });
}

Var softplus(Var x) {
  const Tensor minus_abs = minimum(x.value(), -x.value());
  const Tensor y = maximum(x.value(), 0) + log(1 + exp(minus_abs));
  return x.tape().record("softplus", y, {x},
                         [=](const Tensor& grad) { x.add_grad(grad * sigmoid(x.value())); });
}

// dy_j / dx_i = y_j ([i = j] - y_i)
Var softmax(Var x) {
  const Tensor y = softmax(x.value());
  return x.tape().record("softmax", y, {x}, [=](const Tensor& grad) {
    x.add_grad(y * (grad - sum(grad * y, -1).unsqueeze(-1)));
  });
}

// dy_j / dx_i = [i = j] - exp(y_i)
Var log_softmax(Var x) {
  const Tensor y = log_softmax(x.value());
  return x.tape().record("log_softmax", y, {x}, [=](const Tensor& grad) {
    x.add_grad(grad - exp(y) * sum(grad, -1).unsqueeze(-1));
  });
}

}  // namespace reel
