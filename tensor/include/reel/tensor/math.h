#pragma once

// Functions of tensors. Each queues kernels and returns a new tensor; none records a gradient.

#include <reel/tensor/tensor.h>

namespace reel {

/// Either side of an elementwise function: a tensor, which is broadcast, or a number.
struct TensorOrNumber {
  TensorOrNumber(const Tensor& value) : tensor(&value) {}
  TensorOrNumber(double value) : number(value) {}

  const Tensor* tensor = nullptr;
  double number = 0;
};

Tensor operator+(TensorOrNumber a, TensorOrNumber b);
Tensor operator-(TensorOrNumber a, TensorOrNumber b);
Tensor operator*(TensorOrNumber a, TensorOrNumber b);
Tensor operator/(TensorOrNumber a, TensorOrNumber b);
Tensor operator-(const Tensor& x);
Tensor maximum(TensorOrNumber a, TensorOrNumber b);
Tensor minimum(TensorOrNumber a, TensorOrNumber b);
/// 1 where it holds and 0 elsewhere. These two also take integer tensors, exactly up to 2^24.
Tensor equal(TensorOrNumber a, TensorOrNumber b);
Tensor greater(TensorOrNumber a, TensorOrNumber b);

Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor tanh(const Tensor& x);
/// x times the chance that a standard normal number is below it.
Tensor gelu(const Tensor& x);
/// grad times the slope of gelu at x.
Tensor gelu_grad(const Tensor& x, const Tensor& grad);

/// Of all elements.
Tensor sum(const Tensor& x);
/// Along an axis, which is dropped.
Tensor sum(const Tensor& x, int axis);
/// Undoes a broadcast from `shape`, by summing what it repeated.
Tensor sum_to(const Tensor& x, const Shape& shape);

struct Maximum {
  Tensor value;
  Tensor index;  ///< i32: the first that reaches the value
};
Maximum max(const Tensor& x, int axis);

/// Over the last axis.
Tensor softmax(const Tensor& x);
Tensor log_softmax(const Tensor& x);

/// [..., m, k] times [k, n], or times [..., k, n] with the same leading axes.
/// `frozen` is b, if it is a frozen parameter.
Tensor matmul(const Tensor& a, const Tensor& b, kernels::Frozen frozen = {});
/// x [..., k] times weight [k, n], plus bias [n], in one kernel.
Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias,
              kernels::Frozen frozen = {});
/// out += matmul(a, b)
void add_matmul(const Tensor& out, const Tensor& a, const Tensor& b);

/// x [..., width] as [rows, width].
Tensor as_rows(const Tensor& x);

}  // namespace reel
