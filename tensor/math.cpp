#include <reel/tensor/math.h>

#include "elements.h"

namespace reel {
namespace {

using kernels::MapOp;
using kernels::ReduceOp;

Shape shape_of(TensorOrNumber x) { return x.tensor != nullptr ? x.tensor->shape() : Shape{}; }

bool is_integer(TensorOrNumber x) { return x.tensor != nullptr && x.tensor->type() == DType::i32; }

Tensor map(MapOp op, TensorOrNumber a, TensorOrNumber b = 0.0) {
  const Tensor* tensor = a.tensor != nullptr ? a.tensor : b.tensor;
  if (tensor == nullptr) throw Error("an elementwise function needs a tensor, not two numbers");
  if (is_integer(a) || is_integer(b)) {
    throw Error("arithmetic needs floating-point tensors; convert the i32 one with to()");
  }
  Tensor out = Tensor::empty(tensor->context(), broadcast(shape_of(a), shape_of(b)));
  out.context().backend().map({op, elements_of(out, a, b)});
  return out;
}

Tensor compare(MapOp op, TensorOrNumber a, TensorOrNumber b) {
  const auto as_real = [](const Tensor& x) { return x.to(x.context().device().real()); };
  if (is_integer(a)) return compare(op, as_real(*a.tensor), b);
  if (is_integer(b)) return compare(op, a, as_real(*b.tensor));
  return map(op, a, b);
}

Tensor reduce(ReduceOp op, const Tensor& x, int axis, int* winners = nullptr) {
  const Shape& shape = x.shape();
  const int at = shape.resolve(axis);
  const Tensor dense = x.contiguous();
  Tensor out = Tensor::empty(x.context(), shape.without(at));
  x.context().backend().reduce({op, shape.count(0, at), shape[at],
                                shape.count(at + 1, shape.rank()), dense.reals(), out.reals(),
                                winners});
  return out;
}

Tensor normalise(const Tensor& x, bool logarithm) {
  const Tensor rows = as_rows(x).contiguous();
  Tensor out = Tensor::empty(x.context(), x.shape());
  if (out.count() == 0) return out;
  x.context().backend().softmax({rows.size(0), rows.size(1), rows.reals(), out.reals(), logarithm});
  return out;
}

}  // namespace

Tensor operator+(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::add, a, b); }
Tensor operator-(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::subtract, a, b); }
Tensor operator*(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::multiply, a, b); }
Tensor operator/(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::divide, a, b); }
Tensor operator-(const Tensor& x) { return x * -1; }
Tensor maximum(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::maximum, a, b); }
Tensor minimum(TensorOrNumber a, TensorOrNumber b) { return map(MapOp::minimum, a, b); }
Tensor equal(TensorOrNumber a, TensorOrNumber b) { return compare(MapOp::equal, a, b); }
Tensor greater(TensorOrNumber a, TensorOrNumber b) { return compare(MapOp::greater, a, b); }

Tensor exp(const Tensor& x) { return map(MapOp::exp, x); }
Tensor log(const Tensor& x) { return map(MapOp::log, x); }
Tensor sqrt(const Tensor& x) { return map(MapOp::sqrt, x); }
Tensor sigmoid(const Tensor& x) { return map(MapOp::sigmoid, x); }
Tensor tanh(const Tensor& x) { return map(MapOp::tanh, x); }
Tensor gelu(const Tensor& x) { return map(MapOp::gelu, x); }
Tensor gelu_grad(const Tensor& x, const Tensor& grad) { return map(MapOp::gelu_slope, x, grad); }

Tensor sum(const Tensor& x) { return sum(x.reshape({x.count()}), 0); }
Tensor sum(const Tensor& x, int axis) { return reduce(ReduceOp::sum, x, axis); }

Tensor sum_to(const Tensor& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (broadcast(x.shape(), shape) != x.shape()) {
    throw Error("{} is not a broadcast of {}", x.shape().text(), shape.text());
  }
  Tensor total = x;
  while (total.rank() > shape.rank()) total = sum(total, 0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (total.size(axis) != shape[axis]) total = sum(total, axis).unsqueeze(axis);
  }
  return total;
}

Maximum max(const Tensor& x, int axis) {
  if (x.size(axis) == 0) throw Error("max: axis {} of {} is empty", axis, x.shape().text());
  const Tensor index = Tensor::empty(x.context(), x.shape().without(axis), DType::i32);
  return {reduce(ReduceOp::max, x, axis, index.ints()), index};
}

Tensor softmax(const Tensor& x) { return normalise(x, false); }
Tensor log_softmax(const Tensor& x) { return normalise(x, true); }

Tensor as_rows(const Tensor& x) {
  return x.rank() == 2 ? x : x.reshape({x.shape().without(-1).count(), x.size(-1)});
}

}  // namespace reel
