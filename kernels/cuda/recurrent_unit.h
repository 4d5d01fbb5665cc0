#pragma once

// One unit of one sequence, which is what a thread has in both of the loops through time.

#include "cuda/formulas.h"
#include "cuda/threads.h"

namespace reel::kernels::gpu {

/// What one direction keeps for the backward pass. Products read `gates` whole, so its spare rows
/// are zero.
struct Saved {
  float* gates;       // [rows, z_width] first x U, then the gates, and then dz
  float* previous_h;  // [rows, hidden] masked
  float* c;           // [rows, hidden] if the cell has one

  static constexpr Index size(const RecurrentArgs& args) {
    const Index states = (has_memory(args.cell) ? 2 : 1) * args.hidden;
    return round_up(args.packing.rows * (args.z_width() + states), 4);
  }

  constexpr Saved(const RecurrentArgs& args, int direction)
      : gates(as<float>(args.saved) + direction * size(args)),
        previous_h(gates + args.packing.rows * args.z_width()),
        c(previous_h + args.packing.rows * args.hidden) {}
};

__device__ inline float read_or(const Real* array, Index at, float otherwise) {
  return array != nullptr ? as<float>(array)[at] : otherwise;
}

__device__ inline void write_if_wanted(Real* array, Index at, float value) {
  if (array != nullptr) as<float>(array)[at] = value;
}

/// By the whole grid.
__device__ inline void clear_spare_rows(const RecurrentArgs& args) {
  const Index used = args.packing.used_rows();
  const auto clear = [&](float* rows, Index width) {
    const Index threads = Index{gridDim.x} * blockDim.x;
    for (Index i = used * width + thread_index(); i < args.packing.rows * width; i += threads)
      rows[i] = 0;
  };
  clear(as<float>(args.y), args.directions * args.hidden);
  for (int d = 0; d < args.directions; ++d) {
    clear(Saved(args, d).gates, args.z_width());
    clear(Saved(args, d).previous_h, args.hidden);
  }
}

/// Reads come apart from the arithmetic, and writes from both, so that a loop can start the first
/// early and put off the last.
template <class CellType>
class Unit {
 public:
  static constexpr int kBlocks = shape_of(CellType::kKind).blocks;
  static constexpr int kGates = z_blocks(CellType::kKind);
  static constexpr bool kMemory = has_memory(CellType::kKind);
  using Gates = std::array<float, kGates>;

  /// `place` is the sequence's within a step. Past the batch or past `hidden`, a unit has no steps.
  __device__ Unit(const RecurrentArgs& args, int direction, Index place, Index j)
      : args_(args),
        saved_(args, direction),
        direction_(direction),
        place_(static_cast<int>(place)),
        j_(static_cast<int>(j)) {
    if (place >= args.packing.batch || j >= args.hidden) return;
    const Index seq = args.packing.order[place];
    length_ = args.packing.lengths[seq];
    in_state_ = (direction * args.packing.batch + seq) * args.hidden + j;
    mask_ = read_or(args.mask, in_state_, 1);
  }

  __device__ bool exists() const { return length_ >= 0; }
  __device__ bool has_step(int t) const { return t >= 0 && t < length_; }
  __device__ float mask() const { return mask_; }

  /// Of step t, if it has one.
  __device__ int row(int t) const {
    return has_step(t) ? args_.packing.offsets[direction_ == 0 ? t : length_ - 1 - t] + place_ : 0;
  }

  __device__ State<float> initial() const {
    return {read_or(args_.initial.h, in_state_, 0), read_or(args_.initial.c, in_state_, 0)};
  }

  __device__ Gates bias() const {
    Gates b{};
    const auto* all = as<float>(direction_ == 0 ? args_.weights[0].b : args_.weights[1].b);
    for (int g = 0; g < kGates; ++g) b[g] = all[g * args_.hidden + j_];
    return b;
  }

  /// The first `count` of a row's gates, and zeros for the rest.
  __device__ Gates gates(int row, int count = kGates) const {
    Gates values{};
    for (int g = 0; g < kGates; ++g) values[g] = g < count ? gates_at(row)[g * args_.hidden] : 0;
    return values;
  }

  __device__ void keep_gates(int row, const Gates& values) const {
    for (int g = 0; g < kGates; ++g) gates_at(row)[g * args_.hidden] = values[g];
  }

  /// After step t, whose row this is. Step -1 is the initial state.
  __device__ float c(int t, int row) const {
    if (!kMemory) return 0;
    return t >= 0 ? saved_.c[row * args_.hidden + j_] : read_or(args_.initial.c, in_state_, 0);
  }

  /// z = x_t U + h_{t-1} W + b, and the cell. `z` comes as x U, and leaves as the gates.
  template <class F>
  __device__ static State<float> forward(Gates& z, const Gates& b, const F& hw, float previous_c) {
    for (int g = 0; g < kGates; ++g) z[g] += b[g];
    for (int g = 0; g < kBlocks; ++g) z[kGates - kBlocks + g] += hw(g);
    return CellType::forward(z, previous_c);
  }

  __device__ void keep_step(int row, const Gates& values, State<float> state) const {
    keep_gates(row, values);
    if (kMemory) saved_.c[row * args_.hidden + j_] = state.c;
    as<float>(args_.y)[in_y(row)] = state.h;
  }

  /// Leaves the state after step t for the next step, whose row this is, or as the final state.
  __device__ void hand_on(int t, int next_row, State<float> state) const {
    if (t + 1 < length_) {
      saved_.previous_h[next_row * args_.hidden + j_] = state.h * mask_;
    } else {
      write_if_wanted(args_.final.h, in_state_, state.h);
      write_if_wanted(args_.final.c, in_state_, state.c);
    }
  }

  __device__ State<float> final_grad(const RecurrentGrads& grads) const {
    return {read_or(grads.final.h, in_state_, 0), read_or(grads.final.c, in_state_, 0)};
  }

  __device__ float output_grad(const RecurrentGrads& grads, int row) const {
    return as<float>(grads.y)[in_y(row)];
  }

  /// What reaches the state after step t: from outside if it is the last, or else from the next
  /// step, whose dz W' and dc these are.
  __device__ State<float> state_grad(Index window, int t, State<float> of_final, float dh,
                                     float dc) const {
    if (t + 1 >= length_) return of_final;
    const bool truncated = window > 0 && t >= 0 && (t + 1) % window == 0;
    return truncated ? State<float>{0, 0} : State<float>{dh * mask_, dc};
  }

  __device__ void keep_initial_grad(const RecurrentGrads& grads, State<float> grad) const {
    write_if_wanted(grads.initial.h, in_state_, grad.h);
    write_if_wanted(grads.initial.c, in_state_, grad.c);
  }

 private:
  __device__ float* gates_at(int row) const {
    return saved_.gates + Index{row} * kGates * args_.hidden + j_;
  }
  __device__ Index in_y(int row) const {
    return (Index{row} * args_.directions + direction_) * args_.hidden + j_;
  }

  const RecurrentArgs& args_;
  Saved saved_;
  int direction_, place_, j_;
  int length_ = -1;
  Index in_state_ = 0;
  float mask_ = 1;
};

constexpr bool wants_initial(const RecurrentGrads& grads) {
  return grads.initial.h != nullptr || grads.initial.c != nullptr;
}

}  // namespace reel::kernels::gpu
