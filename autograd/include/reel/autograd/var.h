#pragma once

#include <reel/tensor/tensor.h>

#include <compare>
#include <cstdint>
#include <span>

namespace reel {

class Tape;
struct Node;

/// A value on a tape, with room for its gradient. It is a small handle, passed by value, and it
/// throws if it is used after its tape has ended.
class Var {
 public:
  Var() = default;

  bool defined() const { return node_ != nullptr; }
  Tape& tape() const;
  /// The name of the op that made it.
  const char* op() const;
  /// What that op was given. An optional one may be undefined.
  std::span<const Var> inputs() const;
  const Tensor& value() const;
  const Shape& shape() const { return value().shape(); }
  Index size(int axis) const { return value().size(axis); }
  /// A copy of the value that outlives the tape.
  Tensor detach() const { return value().detach(); }

  /// Whether it depends on a parameter or a variable, on a tape that keeps gradients.
  bool needs_grad() const;
  /// Whether any gradient has reached it.
  bool has_grad() const;
  /// What has reached it so far, or zeros.
  Tensor grad() const;

  /// Equal if they are the same value on the same tape.
  auto operator<=>(const Var&) const = default;

  // For an op's backward function.

  /// Adds to the gradient. If the op broadcast this Var, `grad` is summed back to its shape.
  void add_grad(const Tensor& grad) const;
  /// The gradient as a dense tensor that a kernel may add to. Call it only if needs_grad().
  const Tensor& grad_buffer() const;

  /// The same, for adding to a few rows. The kernel must mark those in `touched`, if it is defined.
  struct RowGrads {
    const Tensor& buffer;
    const Tensor& touched;
  };
  RowGrads row_grads() const;

 private:
  friend class Tape;

  Var(Node* node, Context* context, std::uint64_t scope)
      : node_(node), context_(context), scope_(scope) {}
  Node& node() const;
  const Tensor& owned_grad() const;

  Node* node_ = nullptr;
  Context* context_ = nullptr;
  std::uint64_t scope_ = 0;
};

}  // namespace reel
