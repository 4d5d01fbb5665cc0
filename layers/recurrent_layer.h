#pragma once

#include <reel/layers/stepwise.h>

namespace reel {

/// One layer's work, which either form can do.
struct LayerInput {
  Cell cell;
  Sequence x;
  std::span<const Weights<Var>> weights;  // [directions]
  State initial;                          // [directions, batch, hidden], or undefined for zeros
  Tensor mask;                            // the same: recurrent dropout, or undefined for none
  Index bptt;

  Index hidden() const { return weights.front().w.size(0); }
  Shape state_shape() const { return {std::ssize(weights), x.layout.batch(), hidden()}; }
};

struct LayerOutput {
  Sequence y;   // [rows, directions * hidden]
  State final;  // [directions, batch, hidden]
};

/// Also fills `steps` [directions, steps].
LayerOutput run_stepwise(const LayerInput& layer, std::span<Step> steps);
LayerOutput run_fused(const LayerInput& layer);

}  // namespace reel
