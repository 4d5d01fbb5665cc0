#include <reel/layers/pooling.h>

namespace reel {
namespace {

using kernels::PoolOp;

Var pool(const char* name, PoolOp op, const Sequence& x) {
  x.expect_width(x.width(), name);
  Context& context = x.data.tape().context();
  const Tensor y = Tensor::empty(context, {x.layout.batch(), x.width()});
  const Tensor winners = Tensor::empty(context, y.shape(), DType::i32);
  const auto args = [=](const Tensor& in, const Tensor& out) {
    return kernels::PoolArgs{op,          x.layout.packing(), x.width(), in.contiguous().reals(),
                             out.reals(), winners.ints()};
  };
  context.backend().pool_forward(args(x.data.value(), y));
  return x.data.tape().record(name, y, {x.data}, [=, &context](const Tensor& grad) {
    context.backend().pool_backward(args(grad, x.data.grad_buffer()));
  });
}

}  // namespace

Var max_pool(const Sequence& x) { return pool("max_pool", PoolOp::max, x); }
Var mean_pool(const Sequence& x) { return pool("mean_pool", PoolOp::mean, x); }
Var sum_pool(const Sequence& x) { return pool("sum_pool", PoolOp::sum, x); }

Sequence window(const Sequence& x, Index radius) {
  if (radius < 0) throw Error("a window's radius cannot be {}", radius);
  const std::span<Var> views = x.data.tape().array<Var>(2 * radius + 1);
  for (Index shift = -radius; shift <= radius; ++shift)
    views[shift + radius] = x.shifted(shift).data;
  return x.with(concat(views, -1));
}

}  // namespace reel
