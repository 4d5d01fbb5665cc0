// Only h W has to wait for the step before. So the products with x are done for all steps at once,
// before the loop through time, and the gradients of x and the weights after the loop back.
//
// Each thread takes a direction or a slice of the batch from x all the way to y, and back to x's
// gradient. It never waits for another, and what it saves stays in its own core's caches.

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/recurrent.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"
#include "cpu/saved_rows.h"
#include "cpu/slices.h"
#include "cpu/step_weights.h"
#include "cpu/weight_grads.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/cells.h"

/// One thread's sequences, in one direction.
template <class CellType>
class Slice {
 public:
  /// `scratch` holds room(...) floats.
  Slice(const RecurrentArgs& args, const StepWeights& w, int direction, Range ranks, float* scratch)
      : args_(args),
        w_(w),
        saved_(args, direction),
        rows_(args.packing, direction, ranks),
        direction_(direction),
        hidden_(args.hidden),
        panels_(scratch),
        zeros_(panels_ + std::max(kBlockFloats, w.room())),
        dh_(zeros_ + round_up(hidden_, 16)),
        dc_(dh_ + ranks.size() * hidden_) {
    std::fill_n(zeros_, hidden_, 0.0F);
  }

  static Index room(const RecurrentArgs& args, const StepWeights& w, Index sequences) {
    return std::max(kBlockFloats, w.room()) + round_up(args.hidden, 16) * (1 + 2 * sequences);
  }

  void forward() const {
    start_z();
    const Frozen w = w_.packed(direction_, panels_);
    for (Index i = 0; i < rows_.sequences(); ++i) {
      const Index next = i < rows_.active(0) ? rows_.first() + i : kNone;
      pass_on(i, next, given(args_.initial.h, i), given(args_.initial.c, i));
    }
    for (Index t = 0, first = rows_.first(); rows_.active(t) > 0; first += rows_.active(t++)) {
      const Index count = rows_.active(t);
      if (t > 0 || args_.initial.h != nullptr) add_hw(w, first, t);
      for (Index i = 0; i < count; ++i) step_forward(i, t, first + i);
    }
  }

  /// `db` [z_width] and `dx` [rows, input] are written; dx may be null.
  void backward(const RecurrentGrads& grads, float* db, float* dx) const {
    const Frozen w = w_.packed(direction_, panels_);
    std::fill_n(db, args_.z_width(), 0.0F);
    for (Index i = 0; i < rows_.sequences(); ++i) {
      copy_row(given(grads.final.h, i), hidden_, dh(i));
      copy_row(given(grads.final.c, i), hidden_, dc(i));
    }
    for (Index t = args_.packing.steps - 1, first = rows_.first() + rows_.count(); t >= 0; --t) {
      const Index count = rows_.active(t);
      first -= count;
      for (Index i = 0; i < count; ++i) step_backward(i, t, first + i, as<float>(grads.y), db);
      if (grads.window > 0 && t > 0 && t % grads.window == 0) {
        std::fill_n(dh_, count * hidden_, 0.0F);
        std::fill_n(dc_, count * hidden_, 0.0F);
      } else if (count > 0 && (t > 0 || grads.initial.h != nullptr)) {
        find_dh(w, first, t);
      }
    }
    for (Index i = 0; i < rows_.sequences(); ++i) write_state(grads.initial, i, dh(i), dc(i));
    if (dx == nullptr) return;
    multiply_alone({rows_.count(), args_.input, args_.width(), saved_.z().from(rows_.first(), 0),
                    u().transposed(), dx + rows_.first() * args_.input, args_.input},
                   panels_);
  }

  float* panels() const { return panels_; }

 private:
  static constexpr Index kGates = z_blocks(CellType::kKind);
  static constexpr bool kMemory = has_memory(CellType::kKind);

  template <class L>
  using Gates = std::array<typename L::V, kGates>;

  /// z = x U + b, for all steps.
  void start_z() const {
    const Index input = args_.input;
    const float* bias = as<float>(args_.weights[direction_].b);
    rows_.for_each([&](Index row, Index batch_row) {
      copy_row(as<float>(args_.x) + batch_row * input, input, saved_.x + row * input);
      // The columns that x U does not reach start from the bias alone.
      copy_row(bias + args_.width(), args_.w_start(), z_at(row) + args_.width());
    });
    const View x{saved_.x + rows_.first() * input, input};
    multiply_alone({rows_.count(),
                    args_.width(),
                    input,
                    x,
                    u(),
                    z_at(rows_.first()),
                    saved_.gate_row,
                    {bias, 0}},
                   panels_);
  }

  /// z += h W, for step t, whose rows start at `first`.
  void add_hw(Frozen w, Index first, Index t) const {
    const Index count = rows_.active(t);
    const View h{saved_.previous_h + first * hidden_, hidden_};
    const Product hw{count,
                     args_.width(),
                     hidden_,
                     h,
                     w_.view(direction_),
                     z_at(first) + args_.w_start(),
                     saved_.gate_row,
                     {},
                     w};
    multiply_here(hw.accumulating(), t % 2 == 1, z_rows(first + count, rows_.active(t + 1)));
  }

  /// dh = dz W', likewise.
  void find_dh(Frozen w, Index first, Index t) const {
    const Index count = rows_.active(t);
    const Index before = rows_.active(t - 1);
    const View dz = saved_.z().from(first, args_.w_start());
    multiply_here({count, hidden_, args_.width(), dz, w_.view(direction_), dh_, hidden_, {}, w},
                  t % 2 == 1, z_rows(first - before, before));
    for (Index i = 0; i < count && args_.mask != nullptr; ++i) copy_masked(dh(i), i, dh(i));
  }

  void step_forward(Index i, Index t, Index row) const {
    const Index hidden = hidden_;
    float* z = z_at(row);
    float* h = as<float>(args_.y) + output_at(i, t);
    float* c = kMemory ? saved_.c + row * hidden : zeros_;
    const float* previous_c = c_before(i, t, row);
    for_each_vector(hidden, [=]<class L>(L lanes) {
      Gates<L> gates = load_gates(lanes, z, hidden);
      const auto state = CellType::forward(gates, lanes.load(previous_c));
      store_gates(lanes, gates, z, hidden);
      lanes.store(state.h, h);
      if (kMemory) lanes.store(state.c, c);
    });
    pass_on(i, i < rows_.active(t + 1) ? row + rows_.active(t) : kNone, h, c);
  }

  void step_backward(Index i, Index t, Index row, const float* output_grads, float* db) const {
    const Index hidden = hidden_;
    float* z = z_at(row);
    const float* dy = output_grads + output_at(i, t);
    const float* c = kMemory ? saved_.c + row * hidden : zeros_;
    const float* previous_c = c_before(i, t, row);
    const float* h_grad = dh(i);
    float* c_grad = dc(i);
    for_each_vector(hidden, [=]<class L>(L lanes) {
      Gates<L> gates = load_gates(lanes, z, hidden);
      const State<typename L::V> grad{lanes.load(h_grad) + lanes.load(dy), lanes.load(c_grad)};
      lanes.store(CellType::backward(gates, lanes.load(previous_c), lanes.load(c), grad), c_grad);
      store_gates(lanes, gates, z, hidden);
      HWY_UNROLL(4) for (Index g = 0; g < kGates; ++g) {
        lanes.store(lanes.load(db + g * hidden) + gates[g], db + g * hidden);
      }
    });
  }

  template <class L>
  static Gates<L> load_gates(L lanes, const float* z, Index hidden) {
    Gates<L> gates;
    HWY_UNROLL(4) for (Index g = 0; g < kGates; ++g) gates[g] = lanes.load(z + g * hidden);
    return gates;
  }

  template <class L>
  static void store_gates(L lanes, const Gates<L>& gates, float* z, Index hidden) {
    HWY_UNROLL(4) for (Index g = 0; g < kGates; ++g) lanes.store(gates[g], z + g * hidden);
  }

  /// Hands a state to the sequence's next row, or to the caller if that is kNone.
  void pass_on(Index i, Index next, const float* h, const float* c) const {
    if (next == kNone) return write_state(args_.final, i, h, c);
    copy_masked(h, i, saved_.previous_h + next * hidden_);
  }

  void copy_masked(const float* from, Index i, float* to) const {
    const float* mask = args_.mask != nullptr ? given(args_.mask, i) : nullptr;
    for_each_vector(hidden_, [=](auto lanes) {
      lanes.store(mask != nullptr ? lanes.load(from) * lanes.load(mask) : lanes.load(from), to);
    });
  }

  void write_state(RecurrentState<Real*> to, Index i, const float* h, const float* c) const {
    if (to.h != nullptr) copy_row(h, hidden_, as<float>(to.h) + state_at(i));
    if (to.c != nullptr) copy_row(c, hidden_, as<float>(to.c) + state_at(i));
  }

  const float* given(const Real* state, Index i) const {
    return state != nullptr ? as<float>(state) + state_at(i) : zeros_;
  }

  const float* c_before(Index i, Index t, Index row) const {
    if (!kMemory || t == 0) return given(args_.initial.c, i);
    return saved_.c + (row - rows_.active(t - 1)) * hidden_;
  }

  Index state_at(Index i) const {
    return (direction_ * args_.packing.batch + rows_.sequence(i)) * hidden_;
  }

  Index output_at(Index i, Index t) const {
    return (rows_.batch_row(i, t) * args_.directions + direction_) * hidden_;
  }

  View u() const { return {as<float>(args_.weights[direction_].u), args_.width()}; }
  float* z_at(Index row) const { return saved_.gates + row * saved_.gate_row; }
  Upcoming z_rows(Index first, Index count) const {
    if (rows_.count() * saved_.gate_row <= kNearFloats) return {};
    return {z_at(first), count, args_.z_width(), saved_.gate_row};
  }
  float* dh(Index i) const { return dh_ + i * hidden_; }
  float* dc(Index i) const { return dc_ + i * hidden_; }

  const RecurrentArgs& args_;
  const StepWeights& w_;
  Saved saved_;
  SliceRows rows_;
  int direction_;
  Index hidden_;
  float* panels_;  // blocks of U, or all of W
  float* zeros_;   // [hidden] stands for any state that is not given
  float* dh_;      // [sequences, hidden] the gradient that later steps send back
  float* dc_;      // [sequences, hidden]
};

/// Calls `run(slice, its number)` for each.
template <class F>
void run_slices(Team& team, const RecurrentArgs& args, bool backward, const F& run) {
  const Slicing slicing(team, args);
  const Arena::Frame frame(team.scratch());
  const StepWeights w(team, args, backward);
  with_cell(args.cell, [&]<class CellType>(CellType) {
    slicing.run(
        team, Slice<CellType>::room(args, w, slicing.widest()), [&](Index slice, float* scratch) {
          run(Slice<CellType>(args, w, slicing.direction(slice), slicing.ranks(slice), scratch),
              slice);
        });
  });
}

/// Puts each direction's dx [rows, input], which is in its saved order, back in the batch's.
void write_input_grads(Team& team, const RecurrentArgs& args, const float* own, Real* grads) {
  const Slicing slicing(team, args);
  const Index input = args.input;
  for (int d = 0; d < args.directions; ++d) {
    const float* from = own + d * Saved::size_of_rows(args, input);
    slicing.run(team, 0, [&](Index slice, float* /*scratch*/) {
      if (slicing.direction(slice) != d) return;
      SliceRows(args.packing, d, slicing.ranks(slice)).for_each([&](Index row, Index batch_row) {
        float* to = as<float>(grads) + batch_row * input;
        d == 0 ? copy_row(from + row * input, input, to)
               : add_scaled(to, 1, from + row * input, input);
      });
    });
  }
  clear_spare_rows(args.packing, grads, input);
}

}  // namespace

Index CpuBackend::recurrent_saved_size(const RecurrentArgs& args) const {
  return args.directions * Saved::size(args);
}

void CpuBackend::recurrent_forward(const RecurrentArgs& args) {
  run_slices(team_, args, false, [](const auto& slice, Index /*number*/) { slice.forward(); });
  clear_spare_rows(args.packing, args.y, args.directions * args.hidden);
}

void CpuBackend::recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) {
  const Slicing slicing(team_, args);
  const Index dx_size = grads.x != nullptr ? Saved::size_of_rows(args, args.input) : 0;
  const Arena::Frame frame(team_.scratch());
  auto* dx = team_.scratch().take<float>(args.directions * dx_size);
  const WeightGrads weights(team_, args, grads);
  run_slices(team_, args, true, [&](const auto& slice, Index number) {
    slice.backward(grads, weights.db(number),
                   grads.x != nullptr ? dx + slicing.direction(number) * dx_size : nullptr);
    weights.add(number, slice.panels());
  });
  weights.finish();
  if (grads.x != nullptr) write_input_grads(team_, args, dx, grads.x);
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
