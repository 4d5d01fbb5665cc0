#include <reel/autograd/ops.h>

namespace reel {
namespace {

Var number(Var beside, double value) {
  return beside.tape().constant(Tensor::full(beside.tape().context(), {}, value));
}

/// For y = a b: da = dy b^T and db = a^T dy.
void matmul_backward(Var a, Var b, const Tensor& grad) {
  if (a.needs_grad()) add_matmul(a.grad_buffer(), grad, b.value().transpose());
  if (!b.needs_grad()) return;
  if (b.value().rank() > 2) return add_matmul(b.grad_buffer(), a.value().transpose(), grad);
  add_matmul(b.grad_buffer(), as_rows(a.value()).transpose(), as_rows(grad));
}

}  // namespace

Var operator+(Var a, Var b) {
  return a.tape().record("add", a.value() + b.value(), {a, b}, [=](const Tensor& grad) {
    a.add_grad(grad);
    b.add_grad(grad);
  });
}

Var operator-(Var a, Var b) {
  return a.tape().record("subtract", a.value() - b.value(), {a, b}, [=](const Tensor& grad) {
    a.add_grad(grad);
    b.add_grad(-grad);
  });
}

Var operator*(Var a, Var b) {
  return a.tape().record("multiply", a.value() * b.value(), {a, b}, [=](const Tensor& grad) {
    a.add_grad(grad * b.value());
    b.add_grad(grad * a.value());
  });
}

Var operator/(Var a, Var b) {
  const Tensor y = a.value() / b.value();
  return a.tape().record("divide", y, {a, b}, [=](const Tensor& grad) {
    a.add_grad(grad / b.value());
    b.add_grad(-grad * y / b.value());
  });
}

Var maximum(Var a, Var b) {
  return a.tape().record("maximum", maximum(a.value(), b.value()), {a, b}, [=](const Tensor& grad) {
    const Tensor b_won = greater(b.value(), a.value());
    a.add_grad(grad * (1 - b_won));
    b.add_grad(grad * b_won);
  });
}

Var minimum(Var a, Var b) { return -maximum(-a, -b); }
Var operator-(Var x) { return x * -1; }

Var operator+(Var a, double b) { return a + number(a, b); }
Var operator+(double a, Var b) { return number(b, a) + b; }
Var operator-(Var a, double b) { return a - number(a, b); }
Var operator-(double a, Var b) { return number(b, a) - b; }
Var operator*(Var a, double b) { return a * number(a, b); }
Var operator*(double a, Var b) { return number(b, a) * b; }
Var operator/(Var a, double b) { return a / number(a, b); }
Var operator/(double a, Var b) { return number(b, a) / b; }

Var matmul(Var a, Var b) {
  return a.tape().record("matmul", matmul(a.value(), b.value()), {a, b},
                         [=](const Tensor& grad) { matmul_backward(a, b, grad); });
}

Var affine(Var x, Var weight, Var bias) {
  const Tensor y = affine(x.value(), weight.value(), bias.value());
  return x.tape().record("affine", y, {x, weight, bias}, [=](const Tensor& grad) {
    matmul_backward(x, weight, grad);
    bias.add_grad(grad);
  });
}

}  // namespace reel
