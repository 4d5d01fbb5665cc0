#pragma once

#include <reel/layers/recurrent.h>

namespace reel {

inline bool has_own_c(Cell cell) { return shape_of(cell).memory == kernels::Memory::own; }

/// One layer's work, which either form can do.
struct LayerInput {
  Cell cell;
  int number;  // in its stack
  Sequence x;
  std::span<const Weights<Var>> weights;  // [directions]
  State initial;                          // [directions, batch, hidden], or undefined for zeros
  Tensor mask;                            // the same: recurrent dropout, or undefined for none
  Index bptt;

  Index hidden() const { return weights.front().w.size(0); }
  Shape state_shape() const { return {std::ssize(weights), x.layout.batch(), hidden()}; }
};

RecurrentResult run_stepwise(const LayerInput& layer);
RecurrentResult run_fused(const LayerInput& layer);

/// What the stepwise form leaves on the tape for each direction, for `trace` to find.
struct Unrolled final : Entry {
  Unrolled(LayerInput of, int way, std::span<Var> met_w, std::span<Step> made)
      : layer(std::move(of)), direction(way), previous_h(met_w), steps(made) {}

  LayerInput layer;
  int direction;
  std::span<Var> previous_h;  // [steps] as it met W
  std::span<Step> steps;
};

}  // namespace reel
