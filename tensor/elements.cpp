#include "elements.h"

#include <functional>

namespace reel {
namespace {

kernels::Operand operand_of(TensorOrNumber value, const Tensor& out) {
  if (value.tensor == nullptr) return {.constant = value.number};
  const Tensor stretched = value.tensor->on(out.context()).broadcast_to(out.shape());
  kernels::Operand operand{.data = stretched.data()};
  for (int axis = 0; axis < out.rank(); ++axis) operand.strides[axis] = stretched.stride(axis);
  return operand;
}

/// One past the tensor's last byte.
const void* end_of(const Tensor& tensor) {
  Index last = 0;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    last += (tensor.size(axis) - 1) * tensor.stride(axis);
  }
  return static_cast<const char*>(tensor.data()) + (last + 1) * size_of(tensor.type());
}

}  // namespace

// Axes of size 1 are dropped, and neighbours that all three tensors step through evenly are
// merged, so that the kernels see lines as long as possible.
kernels::Elements elements_of(const Tensor& out, TensorOrNumber a, TensorOrNumber b) {
  const kernels::Operand left = operand_of(a, out);
  const kernels::Operand right = operand_of(b, out);
  kernels::Elements merged{.rank = 0, .sizes = {1}, .out = out.data(), .a = left, .b = right};
  for (int axis = 0; axis < out.rank(); ++axis) {
    const Index size = out.size(axis);
    if (size == 1) continue;
    if (out.stride(axis) == 0 && out.count() > 0) {
      throw Error("cannot write to a tensor that is broadcast to {}", out.shape().text());
    }
    int at = merged.rank - 1;
    if (at >= 0 && merged.out_strides[at] == size * out.stride(axis) &&
        merged.a.strides[at] == size * left.strides[axis] &&
        merged.b.strides[at] == size * right.strides[axis]) {
      merged.sizes[at] *= size;
    } else {
      at = merged.rank++;
      merged.sizes[at] = size;
    }
    merged.out_strides[at] = out.stride(axis);
    merged.a.strides[at] = left.strides[axis];
    merged.b.strides[at] = right.strides[axis];
  }
  merged.rank = std::max(merged.rank, 1);
  return merged;
}

Tensor safe_to_read(const Tensor& source, const Tensor& out) {
  if (source.count() == 0 || out.count() == 0) return source;
  const std::less<const void*> before;
  const bool overlaps = before(source.data(), end_of(out)) && before(out.data(), end_of(source));
  return overlaps ? source.clone() : source;
}

}  // namespace reel
