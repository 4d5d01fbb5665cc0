// These ops only move elements, so each gradient moves them back.

#include <reel/autograd/ops.h>

#include <algorithm>

namespace reel {

Var reshape(Var x, const Shape& shape) {
  return x.tape().record("reshape", x.value().reshape(shape), {x},
                         [=](const Tensor& grad) { x.add_grad(grad.reshape(x.shape())); });
}

Var transpose(Var x, int first, int second) {
  return x.tape().record("transpose", x.value().transpose(first, second), {x},
                         [=](const Tensor& grad) { x.add_grad(grad.transpose(first, second)); });
}

Var unsqueeze(Var x, int axis) { return reshape(x, x.shape().inserted(axis, 1)); }

Var broadcast_to(Var x, const Shape& shape) {
  return x.tape().record("broadcast_to", x.value().broadcast_to(shape), {x},
                         [=](const Tensor& grad) { x.add_grad(grad); });
}

Var slice(Var x, int axis, Index begin, Index end) {
  return x.tape().record("slice", x.value().slice(axis, begin, end), {x}, [=](const Tensor& grad) {
    x.grad_buffer().slice(axis, begin, end) += grad;
  });
}

Var select(Var x, int axis, Index index) {
  return x.tape().record("select", x.value().select(axis, index), {x},
                         [=](const Tensor& grad) { x.grad_buffer().select(axis, index) += grad; });
}

Var concat(std::span<const Var> parts, int axis) {
  if (parts.empty()) throw Error("concat needs at least one Var");
  if (parts.size() == 1) return parts.front();
  Tape& tape = parts.front().tape();
  Index total = 0;
  for (const Var part : parts) total += part.size(axis);
  const Tensor y = Tensor::empty(tape.context(), parts.front().shape().with(axis, total));
  const Var out = tape.result("concat", y, parts);
  // Calls `visit` with each part and its place in `whole`.
  const auto for_each_place = [=](const Tensor& whole, auto visit) {
    Index begin = 0;
    for (const Var part : out.inputs()) {
      visit(part, whole.slice(axis, begin, begin + part.size(axis)));
      begin += part.size(axis);
    }
  };
  for_each_place(y, [](Var part, const Tensor& place) {
    expect_shape(part.value(), place.shape(), "concat: a part");
    place.assign(part.value());
  });
  if (!out.needs_grad()) return out;
  tape.on_backward([=] {
    if (!out.has_grad()) return;
    for_each_place(out.grad(), [](Var part, const Tensor& place) { part.add_grad(place); });
  });
  return out;
}

Var concat(std::initializer_list<Var> parts, int axis) { return concat(std::span(parts), axis); }

Var stack(std::span<const Var> parts, int axis) {
  if (parts.empty()) throw Error("stack needs at least one Var");
  const std::span<Var> slabs = parts.front().tape().array<Var>(std::ssize(parts));
  std::ranges::transform(parts, slabs.begin(), [=](Var part) { return unsqueeze(part, axis); });
  return concat(slabs, axis);
}

Var gather(Var table, const Lookup& lookup) {
  return table.tape().record("gather", gather(table.value(), lookup), {table},
                             [=](const Tensor& grad) {
                               const auto [buffer, touched] = table.row_grads();
                               scatter_add(buffer, lookup, grad, touched);
                             });
}

Var gather(Var table, const Tensor& ids) { return gather(table, Lookup{.ids = ids}); }

Var stop_gradient(Var x) { return x.tape().constant(x.value()); }

}  // namespace reel
