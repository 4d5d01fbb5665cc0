#include <reel/autograd/var.h>
#include <reel/tensor/math.h>

#include "node.h"

namespace reel {

Node& Var::node() const {
  if (!defined()) throw Error("the Var is undefined");
  if (!context_->is_open(scope_)) {
    throw Error("a Var was used after its tape ended; keep its value with detach()");
  }
  return *node_;
}

Tape& Var::tape() const { return *node().tape; }
const char* Var::op() const { return node().op; }
std::span<const Var> Var::inputs() const { return node().inputs; }
const Tensor& Var::value() const { return node().value; }
bool Var::needs_grad() const { return node().needs_grad; }
bool Var::has_grad() const { return node().grad.defined(); }

Tensor Var::grad() const { return has_grad() ? node().grad : Tensor::zeros(*context_, shape()); }

// A Var that is used several times gets a gradient from each use, and the chain rule adds them.
void Var::add_grad(const Tensor& grad) const {
  if (!needs_grad()) return;
  const Tensor share = sum_to(grad, shape());
  if (has_grad()) {
    grad_buffer() += share;
  } else {
    node().grad = share;
  }
}

const Tensor& Var::grad_buffer() const {
  if (node().touched.defined()) node().touched.on(*context_).fill(1);  // any row may change
  return owned_grad();
}

Var::RowGrads Var::row_grads() const { return {owned_grad(), node().touched}; }

// The first gradient to arrive is only borrowed, and other Vars may hold it too.
const Tensor& Var::owned_grad() const {
  Node& self = node();
  if (!self.owns_grad) {
    self.grad = has_grad() ? self.grad.clone() : Tensor::zeros(*context_, shape());
    self.owns_grad = true;
  }
  return self.grad;
}

}  // namespace reel
