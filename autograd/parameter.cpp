#include <reel/autograd/parameter.h>

namespace reel {

Parameter::Parameter(const Tensor& initial, Updates updates)
    : state_(std::make_shared<State>(State{.value = initial.detach(), .updates = updates})) {
  if (initial.type() == DType::i32) throw Error("a parameter must be floating-point, not i32");
}

const Tensor& Parameter::grad() const {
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

void append(Parameters& list, const std::string& prefix, const Parameters& more) {
  for (const auto& [name, parameter] : more) {
    list.push_back({fmt::format("{}.{}", prefix, name), parameter});
  }
}

}  // namespace reel
