#include <reel/tensor/math.h>

#include <algorithm>

#include "elements.h"

namespace reel {
namespace {

bool has_dense_rows(const Tensor& x) { return x.stride(1) == 1 && x.stride(0) >= x.size(1); }

/// A matrix that GEMM can read: `x` itself if it is row-major or the transpose of that.
Tensor readable(const Tensor& x) {
  if (x.type() == DType::i32) throw Error("matmul needs floating-point tensors, not i32");
  return has_dense_rows(x) || has_dense_rows(x.transpose()) ? x : x.clone();
}

kernels::Matrix matrix_of(const Tensor& x) {
  const bool transposed = !has_dense_rows(x);
  return {static_cast<const Real*>(x.data()), x.stride(transposed ? 1 : 0), transposed};
}

Shape product_shape(const Tensor& a, const Tensor& b) {
  const bool batched = b.rank() > 2;
  if (a.rank() < 1 || b.rank() < 2 || a.size(-1) != b.size(-2) ||
      (batched && (a.rank() != b.rank() ||
                   a.shape().without(-1).without(-1) != b.shape().without(-1).without(-1)))) {
    throw Error("matmul: cannot multiply {} by {}", a.shape().text(), b.shape().text());
  }
  return a.shape().with(-1, b.size(-1));
}

void multiply(const Tensor& out, const Tensor& a, const Tensor& b, bool accumulate,
              const Real* bias = nullptr, kernels::Frozen frozen = {}) {
  if (b.rank() > 2) {
    for (Index i = 0; i < b.size(0); ++i) {
      multiply(out.select(0, i), a.select(0, i), b.select(0, i), accumulate, bias);
    }
    return;
  }
  Context& context = out.context();
  const Tensor rows = as_rows(a.on(context));
  const Tensor left = readable(frozen.packed != nullptr ? rows.contiguous() : rows);
  const Tensor right = readable(b.on(context));
  context.backend().gemm({left.size(0), right.size(1), left.size(1), matrix_of(left),
                          matrix_of(right), out.reals(), accumulate, bias, frozen});
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, kernels::Frozen frozen) {
  Tensor out = Tensor::empty(a.context(), product_shape(a, b));
  multiply(out, a, b, false, nullptr, frozen);
  return out;
}

Tensor affine(const Tensor& x, const Tensor& weight, const Tensor& bias, kernels::Frozen frozen) {
  Tensor out = Tensor::empty(x.context(), product_shape(x, weight));
  expect_shape(bias, {weight.size(-1)}, "the bias");
  multiply(out, x, weight, false, bias.on(x.context()).contiguous().reals(), frozen);
  return out;
}

void add_matmul(const Tensor& out, const Tensor& a, const Tensor& b) {
  expect_shape(out, product_shape(a, b), "the sum of products");
  multiply(out, safe_to_read(a, out), safe_to_read(b, out), true);
}

}  // namespace reel
