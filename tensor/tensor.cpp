// Making tensors, and moving their elements. views.cpp has the rest of the class.

#include <reel/tensor/tensor.h>

#include <algorithm>

#include "elements.h"

namespace reel {
namespace {

Tensor random(Context& context, const Shape& shape, kernels::Distribution distribution,
              double spread) {
  Tensor out = Tensor::empty(context, shape);
  context.backend().random(
      {context.next_draw(), distribution, 0, spread, out.count(), out.reals()});
  return out;
}

}  // namespace

Tensor::Tensor(Context& context, const Shape& shape, std::optional<DType> type)
    : context_(&context), type_(type.value_or(context.device().real())) {
  if (type_ != DType::i32 && type_ != context.device().real()) {
    throw Error("{} has no {} tensors", context.device().name(), name_of(type_));
  }
  set_dense_shape(shape);
}

Tensor Tensor::empty(Context& context, const Shape& shape, std::optional<DType> type) {
  if (context.scope() == 0) return lasting(context, shape, type);
  Tensor tensor(context, shape, type);
  tensor.scope_ = context.scope();
  tensor.data_ = context.arena().take<char>(tensor.bytes());
  return tensor;
}

Tensor Tensor::lasting(Context& context, const Shape& shape, std::optional<DType> type) {
  Tensor tensor(context, shape, type);
  tensor.storage_ = std::make_shared<const Storage>(
      Storage{context.device(), context.backend().allocate(tensor.bytes())});
  tensor.data_ = static_cast<char*>(tensor.storage_->memory.get());
  return tensor;
}

Tensor Tensor::full(Context& context, const Shape& shape, double value, std::optional<DType> type) {
  Tensor out = empty(context, shape, type);
  out.fill(value);
  return out;
}

Tensor Tensor::zeros(Context& context, const Shape& shape, std::optional<DType> type) {
  return full(context, shape, 0, type);
}

Tensor Tensor::uniform(Context& context, const Shape& shape, double bound) {
  return random(context, shape, kernels::Distribution::uniform, bound);
}

Tensor Tensor::normal(Context& context, const Shape& shape, double deviation) {
  return random(context, shape, kernels::Distribution::normal, deviation);
}

template <Element T>
Tensor Tensor::from(Context& context, const Shape& shape, std::span<const T> values) {
  if (std::ssize(values) != shape.count()) {
    throw Error("shape {} takes {} values, not {}", shape.text(), shape.count(), values.size());
  }
  Tensor out = empty(context, shape, std::same_as<T, int> ? DType::i32 : context.device().real());
  with_type(out.type_, [&]<class Stored>(Stored) {
    if constexpr (std::same_as<Stored, T>) {
      context.backend().upload(out.data_, values.data(), out.bytes());
    } else {
      const kernels::Arena::Frame frame(context.host_arena());
      auto* converted = context.host_arena().take<Stored>(out.count());
      std::ranges::transform(values, converted, [](T value) { return static_cast<Stored>(value); });
      context.backend().upload(out.data_, converted, out.bytes());
    }
  });
  return out;
}

template <Element T>
std::vector<T> Tensor::to_vector() const {
  const Scope scope(context());
  const Tensor dense = contiguous();
  std::vector<T> values;
  with_type(type_, [&]<class Stored>(Stored) {
    std::vector<Stored> stored(count());
    context_->backend().download(stored.data(), dense.data(), bytes());
    if constexpr (std::same_as<Stored, T>) {
      values = std::move(stored);
    } else {
      values.assign_range(stored);
    }
  });
  return values;
}

template Tensor Tensor::from(Context&, const Shape&, std::span<const float>);
template Tensor Tensor::from(Context&, const Shape&, std::span<const double>);
template Tensor Tensor::from(Context&, const Shape&, std::span<const int>);
template std::vector<float> Tensor::to_vector() const;
template std::vector<double> Tensor::to_vector() const;
template std::vector<int> Tensor::to_vector() const;

double Tensor::item() const {
  if (count() != 1) throw Error("item() needs one element, but the shape is {}", shape_.text());
  double value = 0;
  with_type(type_, [&](auto stored) {
    context().backend().download(&stored, data(), sizeof stored);
    value = stored;
  });
  return value;
}

Tensor Tensor::contiguous() const { return is_contiguous() ? *this : clone(); }

Tensor Tensor::to(DType type) const {
  if (type == type_) return *this;
  Tensor out = empty(context(), shape_, type);
  out.assign(*this);
  return out;
}

Tensor Tensor::clone() const {
  Tensor out = empty(context(), shape_, type_);
  out.assign(*this);
  return out;
}

Tensor Tensor::detach() const {
  Tensor out = lasting(context(), shape_, type_);
  out.assign(*this);
  return out;
}

void Tensor::assign(const Tensor& source) const {
  context().backend().copy({elements_of(*this, safe_to_read(source, *this)), type_, source.type_});
}

void Tensor::fill(double value) const {
  context().backend().copy({elements_of(*this, value), type_, type_});
}

void Tensor::operator+=(const Tensor& source) const {
  if (type_ == DType::i32 || source.type_ == DType::i32) {
    throw Error("+= needs floating-point tensors, not i32");
  }
  context().backend().map(
      {kernels::MapOp::add, elements_of(*this, *this, safe_to_read(source, *this))});
}

Context& Tensor::context() const {
  if (!defined()) throw Error("the tensor is undefined");
  return *context_;
}

void* Tensor::data() const {
  if (storage_ == nullptr && !context().is_open(scope_)) {
    throw Error("a tensor {} was used after its tape or scope ended; keep it with detach()",
                shape_.text());
  }
  return data_;
}

void* Tensor::dense_data(DType expected) const {
  void* address = data();
  if (type_ != expected) {
    throw Error("expected {}, but the tensor {} is {}", name_of(expected), shape_.text(),
                name_of(type_));
  }
  if (!is_contiguous()) throw Error("the tensor {} is not contiguous", shape_.text());
  return address;
}

Real* Tensor::reals() const { return static_cast<Real*>(dense_data(context().device().real())); }
int* Tensor::ints() const { return static_cast<int*>(dense_data(DType::i32)); }

void expect_shape(const Tensor& tensor, const Shape& shape, std::string_view what) {
  if (tensor.shape() != shape) {
    throw Error("{} has shape {}, but must be {}", what, tensor.shape().text(), shape.text());
  }
}

}  // namespace reel
