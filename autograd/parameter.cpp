#include <reel/autograd/parameter.h>

namespace reel {

Parameter::Parameter(const Tensor& initial, Updates updates)
    : Parameter(State{.value = initial.detach(), .updates = updates}) {
  if (initial.type() == DType::i32) throw Error("a parameter must be floating-point, not i32");
}

Parameter Parameter::uniform(Context& context, const Shape& shape, double bound, Updates updates) {
  if (!context.is_loading()) return Parameter(Tensor::uniform(context, shape, bound), updates);
  return Parameter(State{.value = Tensor::lasting(context, shape), .updates = updates});
}

const Tensor& Parameter::grad() const {
  if (frozen()) throw Error("a frozen parameter cannot learn; use a tape in Mode::predict");
  if (!state_->grad.defined()) {
    Context& context = value().context();
    state_->grad = Tensor::lasting(context, value().shape());
    if (state_->updates == Updates::by_rows) {
      state_->touched = Tensor::lasting(context, {value().size(0)}, DType::i32);
    }
    clear_grad();
  }
  return state_->grad;
}

const Tensor& Parameter::touched() const {
  grad();
  return state_->touched;
}

void Parameter::clear_grad() const {
  if (state_->grad.defined()) state_->grad.fill(0);
  if (state_->touched.defined()) state_->touched.fill(0);
}

void Parameter::adopt(const Tensor& value) const {
  if (frozen() || state_->grad.defined()) {
    throw Error("a parameter that is frozen, or has begun to learn, cannot adopt another value");
  }
  expect_shape(value, state_->value.shape(), "a parameter's new value");
  value.reals();  // throws unless it is dense and floating-point
  state_->value = value.on(state_->value.context());
}

void Parameter::freeze(const FreezeOptions& options) const {
  State& state = *state_;
  state = {.value = state.value,
           .updates = state.updates,
           .frozen = kernels::Frozen{nullptr, options.int8}};
  if (state.value.rank() != 2 || state.updates == Updates::by_rows) return;  // not multiplied by
  kernels::Backend& backend = state.value.context().backend();
  kernels::FreezeArgs args{state.value.size(0), state.value.size(1), state.value.reals(),
                           options.int8};
  const Index bytes = backend.frozen_bytes(args);
  if (bytes == 0) return;
  state.packed = backend.allocate(bytes);
  state.frozen->packed = args.packed = state.packed.get();
  backend.freeze(args);
}

void freeze(const Parameters& parameters, const FreezeOptions& options) {
  for (const auto& [name, parameter] : parameters) parameter.freeze(options);
}

void append(Parameters& list, const std::string& prefix, const Parameters& more) {
  for (const auto& [name, parameter] : more) {
    list.push_back({fmt::format("{}.{}", prefix, name), parameter});
  }
}

}  // namespace reel
