// Element (i, j, ...) lies at data + i * strides[0] + j * strides[1] + ..., so a view is only a
// change of start, sizes and strides.

#include <reel/tensor/tensor.h>

#include <algorithm>

namespace reel {

void Tensor::set_dense_shape(const Shape& shape) {
  shape_ = shape;
  Index stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    strides_[axis] = stride;
    stride *= shape.sizes()[axis];
  }
}

bool Tensor::is_contiguous() const {
  Index expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    const Index size = shape_.sizes()[axis];
    if (size != 1 && strides_[axis] != expected) return count() == 0;
    expected *= size;
  }
  return true;
}

Tensor Tensor::reshape(const Shape& shape) const {
  if (shape.count() != count()) throw Error("cannot reshape {} to {}", shape_.text(), shape.text());
  Tensor view = contiguous();
  view.set_dense_shape(shape);
  return view;
}

Tensor Tensor::transpose(int first, int second) const {
  Tensor view = *this;
  view.shape_ = shape_.with(first, size(second)).with(second, size(first));
  std::swap(view.strides_[shape_.resolve(first)], view.strides_[shape_.resolve(second)]);
  return view;
}

Tensor Tensor::slice(int axis, Index begin, Index end) const {
  if (begin < 0 || end < begin || end > size(axis)) {
    throw Error("cannot slice {} to {} from axis {} of {}", begin, end, axis, shape_.text());
  }
  Tensor view = *this;
  view.shape_ = shape_.with(axis, end - begin);
  if (view.count() > 0) view.data_ += begin * stride(axis) * size_of(type_);
  return view;
}

Tensor Tensor::select(int axis, Index index) const {
  if (index < 0 || index >= size(axis)) {
    throw Error("axis {} of {} has no index {}", axis, shape_.text(), index);
  }
  Tensor view = slice(axis, index, index + 1);
  view.shape_ = shape_.without(axis);
  std::shift_left(view.strides_.begin() + shape_.resolve(axis), view.strides_.end(), 1);
  return view;
}

Tensor Tensor::unsqueeze(int axis) const {
  Tensor view = *this;
  view.shape_ = shape_.inserted(axis, 1);
  std::shift_right(view.strides_.begin() + view.shape_.resolve(axis), view.strides_.end(), 1);
  return view;
}

Tensor Tensor::broadcast_to(const Shape& shape) const {
  if (shape == shape_) return *this;
  if (broadcast(shape_, shape) != shape) {
    throw Error("cannot broadcast {} to {}", shape_.text(), shape.text());
  }
  Tensor view = *this;
  view.shape_ = shape;
  view.strides_ = {};  // an axis that is new or stretched steps nowhere
  for (int axis = -rank(); axis < 0; ++axis) {
    if (size(axis) == shape[axis]) view.strides_[shape.resolve(axis)] = stride(axis);
  }
  return view;
}

Tensor Tensor::on(Context& context) const {
  if (context_ == &context) return *this;
  if (!defined()) throw Error("the tensor is undefined");
  if (storage_ == nullptr)
    throw Error("a temporary tensor cannot move to another context; detach() it");
  if (storage_->device != context.device()) {
    throw Error("a tensor of one Device, {}, was used on another, {}", storage_->device.name(),
                context.device().name());
  }
  Tensor view = *this;
  view.context_ = &context;
  return view;
}

}  // namespace reel
