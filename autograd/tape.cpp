#include <reel/autograd/tape.h>

#include <algorithm>

#include "node.h"

namespace reel {

Tape::Tape(Context& context, Mode mode) : context_(context), scope_(context), mode_(mode) {
  if (mode == Mode::train) context.begin_step();
}

Tape::~Tape() {
  while (last_ != nullptr) std::destroy_at(std::exchange(last_, last_->previous));
}

Var Tape::constant(const Tensor& value) { return add_node("constant", value, false); }

Var Tape::variable(const Tensor& value) { return add_node("variable", value, true); }

Var Tape::use(const Parameter& parameter) {
  const Var var = add_node("parameter", parameter.value(), true);
  if (Node& node = var.node(); node.needs_grad && mode_ != Mode::trace) {
    node.grad = parameter.grad().on(context_);
    node.owns_grad = true;
    node.touched = parameter.touched();
  }
  return var;
}

Var Tape::result(const char* op, const Tensor& value, std::span<const Var> inputs) {
  bool needs_grad = false;
  for (const Var input : inputs) {
    if (!input.defined()) continue;
    if (&input.tape() != this) throw Error("{}: its inputs are on different tapes", op);
    needs_grad = needs_grad || input.needs_grad();
  }
  const std::span<Var> kept = array<Var>(std::ssize(inputs));
  std::ranges::copy(inputs, kept.begin());
  const Var out = add_node(op, value, needs_grad);
  out.node().inputs = kept;
  return out;
}

void Tape::backward(Var loss) {
  if (loss.value().count() != 1) {
    throw Error("backward needs a loss with one element, not {}", loss.shape().text());
  }
  backward(loss, Tensor::full(context_, loss.shape(), 1));
}

void Tape::backward(Var output, const Tensor& grad) {
  if (mode_ == Mode::predict) throw Error("a tape in Mode::predict keeps no gradients");
  if (&output.tape() != this) throw Error("backward was given a Var of another tape");
  expect_shape(grad, output.shape(), "the gradient given to backward");
  if (std::exchange(went_backward_, true)) throw Error("a tape can go backward only once");

  output.add_grad(grad.on(context_));
  for (Entry* entry = last_; entry != nullptr; entry = entry->previous) entry->backward();
}

void* Tape::take(Index bytes) {
  if (context_.scope() != scope_.id()) {
    throw Error("a tape cannot be used while a later tape or scope is open on its context");
  }
  return context_.host_arena().take_bytes(bytes);
}

Var Tape::add_node(const char* op, const Tensor& value, bool needs_grad) {
  Node* node = append<Node>();
  node->tape = this;
  node->op = op;
  node->value = value.on(context_);
  node->needs_grad = needs_grad && mode_ != Mode::predict;
  return {node, &context_, scope_.id()};
}

}  // namespace reel
