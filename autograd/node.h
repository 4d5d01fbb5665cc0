#pragma once

#include <reel/autograd/tape.h>

namespace reel {

/// What a Var points at.
struct Node final : Entry {
  Tape* tape = nullptr;
  const char* op = "";
  Tensor value;
  bool needs_grad = false;
  Tensor grad;
  /// The first gradient to arrive is borrowed, not copied, and so must not be added to in place.
  bool owns_grad = false;
  Tensor touched;  // of a parameter that is updated by rows
};

}  // namespace reel
