#pragma once

#include <reel/autograd/tape.h>

namespace reel {

/// What a Var points at.
struct Node final : Entry {
  Tape* tape = nullptr;
  const char* op = "";
  std::span<const Var> inputs;
  Tensor value;
  bool needs_grad = false;
  Tensor grad;
  bool owns_grad = false;  // so that it may be added to in place
  Tensor touched;          // of a parameter that is updated by rows
};

}  // namespace reel
