#pragma once

#include <reel/kernels/error.h>
#include <reel/tensor/context.h>
#include <reel/tensor/shape.h>

#include <concepts>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace reel {

template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, int>;

/// A view of an array on a device. Copies and views share the elements, and `const` protects only
/// the view. Without a DType, a new tensor has the device's floating-point type.
class Tensor {
 public:
  /// No tensor at all: `defined()` is false, and any use throws.
  Tensor() = default;

  /// Not cleared. It ends with the open Scope, if there is one.
  static Tensor empty(Context& context, const Shape& shape, std::optional<DType> type = {});
  /// Not cleared. It owns its memory, even inside a Scope.
  static Tensor lasting(Context& context, const Shape& shape, std::optional<DType> type = {});
  static Tensor full(Context& context, const Shape& shape, double value,
                     std::optional<DType> type = {});
  static Tensor zeros(Context& context, const Shape& shape, std::optional<DType> type = {});
  /// Uniform on (-bound, bound).
  static Tensor uniform(Context& context, const Shape& shape, double bound = 1);
  static Tensor normal(Context& context, const Shape& shape, double deviation = 1);

  /// From row-major host values: ints give i32, and floats or doubles the device's own type.
  template <Element T>
  static Tensor from(Context& context, const Shape& shape, std::span<const T> values);
  template <Element T>
  static Tensor from(Context& context, const Shape& shape, const std::vector<T>& values) {
    return from(context, shape, std::span(values));
  }

  bool defined() const { return context_ != nullptr; }
  Context& context() const;
  DType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.rank(); }
  Index size(int axis) const { return shape_[axis]; }
  Index count() const { return shape_.count(); }
  /// In elements.
  Index stride(int axis) const { return strides_[shape_.resolve(axis)]; }
  bool is_contiguous() const;

  // Views, which copy nothing.

  /// Copies only if this is not contiguous.
  Tensor reshape(const Shape& shape) const;
  Tensor transpose(int first = -2, int second = -1) const;
  Tensor slice(int axis, Index begin, Index end) const;
  /// One index along an axis, which is dropped.
  Tensor select(int axis, Index index) const;
  /// With a new axis of size 1.
  Tensor unsqueeze(int axis) const;
  Tensor broadcast_to(const Shape& shape) const;
  /// The same elements, for use through another context of the same device.
  Tensor on(Context& context) const;

  // Copies.

  /// This, if it is contiguous already.
  Tensor contiguous() const;
  /// This, if it has the type already.
  Tensor to(DType type) const;
  Tensor clone() const;
  /// A copy that owns its memory, and so outlives the Scope or Tape.
  Tensor detach() const;

  // Writing in place. The source is broadcast.

  void assign(const Tensor& source) const;
  void fill(double value) const;
  void operator+=(const Tensor& source) const;

  // Reading on the host, which waits for the device.

  template <Element T = double>
  std::vector<T> to_vector() const;
  /// The value of a tensor with one element.
  double item() const;

  // Device addresses, for calling a kernel. The typed ones check type and contiguity.

  void* data() const;
  Real* reals() const;
  int* ints() const;

 private:
  struct Storage {
    Device device;
    std::shared_ptr<void> memory;
  };

  Tensor(Context& context, const Shape& shape, std::optional<DType> type);
  void* dense_data(DType expected) const;
  void set_dense_shape(const Shape& shape);
  Index bytes() const { return count() * size_of(type_); }

  Context* context_ = nullptr;
  char* data_ = nullptr;
  Shape shape_;
  kernels::Dims strides_{};
  DType type_ = DType::f32;
  std::uint64_t scope_ = 0;                 // the Scope that the memory belongs to, or else
  std::shared_ptr<const Storage> storage_;  // its owner
};

/// Throws, naming `what`, unless the tensor has this shape.
void expect_shape(const Tensor& tensor, const Shape& shape, std::string_view what);

}  // namespace reel
