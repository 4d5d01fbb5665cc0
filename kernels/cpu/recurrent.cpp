// Only h W has to wait for the step before. So the products with x are done for all steps at once,
// before the loop through time, and the gradients of x and the weights after the loop back. In
// between, each thread takes a direction or a slice of the batch and never waits for another.

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/recurrent.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"
#include "cpu/slices.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/cells.h"

/// What one direction keeps for the backward pass. Its rows are in the order that it visits them:
/// step t of the reverse direction holds each sequence's t-th row from the end. Both directions
/// then see a batch that only shrinks, and share all the code below.
struct Saved {
  Index gate_row;     // a little over a row of gates, so that rows fall in different cache sets
  float* gates;       // [rows, gate_row] x U + b, then the gates' values, then z's gradients
  float* previous_h;  // [rows, hidden] masked; not written for the first step unless h is given
  float* c;           // [rows, hidden]
  float* reversed_x;  // [rows, input] for the reverse direction only

  static Index row_of_gates(const RecurrentArgs& args) { return round_up(args.z_width(), 16) + 16; }
  static Index state_size(const RecurrentArgs& args) {
    return round_up(args.packing.rows * args.hidden, 16);
  }
  static Index direction_size(const RecurrentArgs& args) {
    return args.packing.rows * row_of_gates(args) +
           (has_memory(args.cell) ? 2 : 1) * state_size(args);
  }

  Saved(const RecurrentArgs& args, int direction)
      : gate_row(row_of_gates(args)),
        gates(as<float>(args.saved) + direction * direction_size(args)),
        previous_h(gates + args.packing.rows * gate_row),
        c(previous_h + state_size(args)),
        reversed_x(as<float>(args.saved) + args.directions * direction_size(args)) {}

  View z() const { return {gates, gate_row}; }
};

View input_of(const RecurrentArgs& args, int direction) {
  return {direction == 0 ? as<float>(args.x) : Saved(args, direction).reversed_x, args.input};
}

Index reversed_row(const Packing& packing, Index row) {
  return packing.row(packing.sequence[row], packing.position[row], 1);
}

/// One thread's sequences, in one direction.
template <class CellType>
class Slice {
 public:
  /// `scratch` holds room(args) floats.
  Slice(const RecurrentArgs& args, int direction, Range ranks, Frozen w, float* scratch)
      : args_(args),
        packing_(args.packing),
        saved_(args, direction),
        direction_(direction),
        hidden_(args.hidden),
        ranks_(ranks),
        w_(w),
        zeros_(scratch),
        dh_(zeros_ + round_up(hidden_, 16)),
        dc_(dh_ + ranks.size() * hidden_) {
    std::fill_n(zeros_, hidden_, 0.0F);
  }

  static Index room(const RecurrentArgs& args) {
    return round_up(args.hidden, 16) * (1 + 2 * args.packing.batch);
  }

  void forward() const {
    for (Index rank = ranks_.begin; rank < ranks_.end; ++rank) {
      const bool needed = args_.initial.h != nullptr || length(rank) == 0;
      if (needed) pass_on(rank, 0, given(args_.initial.h, rank), given(args_.initial.c, rank));
    }
    for (Index t = 0; t < packing_.steps && active(t) > 0; ++t) {
      const Index first = packing_.offsets[t] + ranks_.begin;
      if (t > 0 || args_.initial.h != nullptr) {
        const View h{saved_.previous_h + first * hidden_, hidden_};
        float* z = saved_.gates + first * saved_.gate_row + args_.w_start();
        const Product z_plus_hw{active(t),       args_.width(),        hidden_, h, weights(), z,
                                saved_.gate_row, {z, saved_.gate_row}, w_};
        multiply_here(z_plus_hw, t % 2 == 1);
      }
      for (Index i = 0; i < active(t); ++i) step_forward(ranks_.begin + i, t);
    }
  }

  void backward(const RecurrentGrads& grads) const {
    for (Index rank = ranks_.begin; rank < ranks_.end; ++rank) {
      std::copy_n(given(grads.final.h, rank), hidden_, dh(rank));
      std::copy_n(given(grads.final.c, rank), hidden_, dc(rank));
    }
    for (Index t = packing_.steps - 1; t >= 0; --t) {
      const Index count = active(t);
      for (Index i = 0; i < count; ++i) step_backward(ranks_.begin + i, t, as<float>(grads.y));
      if (grads.window > 0 && t > 0 && t % grads.window == 0) {
        std::fill_n(dh(ranks_.begin), count * hidden_, 0.0F);
        std::fill_n(dc(ranks_.begin), count * hidden_, 0.0F);
      } else if (count > 0 && (t > 0 || grads.initial.h != nullptr)) {
        const View dz = saved_.z().from(packing_.offsets[t] + ranks_.begin, args_.w_start());
        multiply_here({count,
                       hidden_,
                       args_.width(),
                       dz,
                       weights().transposed(),
                       dh(ranks_.begin),
                       hidden_,
                       {},
                       w_},
                      t % 2 == 1);
        for (Index rank = ranks_.begin; rank < ranks_.begin + count; ++rank) {
          if (args_.mask != nullptr) copy_masked(dh(rank), rank, dh(rank));
        }
      }
    }
    for (Index rank = ranks_.begin; rank < ranks_.end; ++rank) {
      write_state(grads.initial, rank, dh(rank), dc(rank));
    }
  }

 private:
  static constexpr Index kGates = z_blocks(CellType::kKind);
  static constexpr bool kMemory = has_memory(CellType::kKind);

  template <class L>
  using Gates = std::array<typename L::V, kGates>;

  void step_forward(Index rank, Index t) const {
    const Index row = packing_.offsets[t] + rank;
    const Index hidden = hidden_;
    float* z = saved_.gates + row * saved_.gate_row;
    float* h = as<float>(args_.y) + output_at(rank, t);
    float* c = kMemory ? saved_.c + row * hidden : zeros_;
    const float* previous_c = c_before(rank, t);
    for_each_vector(hidden, [=]<class L>(L lanes) {
      Gates<L> gates = load_gates(lanes, z, hidden);
      const auto state = CellType::forward(gates, lanes.load(previous_c));
      store_gates(lanes, gates, z, hidden);
      lanes.store(state.h, h);
      if (kMemory) lanes.store(state.c, c);
    });
    pass_on(rank, t + 1, h, c);
  }

  void step_backward(Index rank, Index t, const float* output_grads) const {
    const Index row = packing_.offsets[t] + rank;
    const Index hidden = hidden_;
    float* z = saved_.gates + row * saved_.gate_row;
    const float* dy = output_grads + output_at(rank, t);
    const float* c = kMemory ? saved_.c + row * hidden : zeros_;
    const float* previous_c = c_before(rank, t);
    const float* h_grad = dh(rank);
    float* c_grad = dc(rank);
    for_each_vector(hidden, [=]<class L>(L lanes) {
      Gates<L> gates = load_gates(lanes, z, hidden);
      const State<typename L::V> grad{lanes.load(h_grad) + lanes.load(dy), lanes.load(c_grad)};
      lanes.store(CellType::backward(gates, lanes.load(previous_c), lanes.load(c), grad), c_grad);
      store_gates(lanes, gates, z, hidden);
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

  /// Hands a state to step t, or to the caller if the sequence has no such step.
  void pass_on(Index rank, Index t, const float* h, const float* c) const {
    if (t == length(rank)) return write_state(args_.final, rank, h, c);
    copy_masked(h, rank, saved_.previous_h + (packing_.offsets[t] + rank) * hidden_);
  }

  void copy_masked(const float* from, Index rank, float* to) const {
    const float* mask = args_.mask != nullptr ? given(args_.mask, rank) : nullptr;
    for_each_vector(hidden_, [=](auto lanes) {
      lanes.store(mask != nullptr ? lanes.load(from) * lanes.load(mask) : lanes.load(from), to);
    });
  }

  void write_state(RecurrentState<Real*> to, Index rank, const float* h, const float* c) const {
    if (to.h != nullptr) std::copy_n(h, hidden_, as<float>(to.h) + state_at(rank));
    if (to.c != nullptr) std::copy_n(c, hidden_, as<float>(to.c) + state_at(rank));
  }

  const float* given(const Real* state, Index rank) const {
    return state != nullptr ? as<float>(state) + state_at(rank) : zeros_;
  }

  const float* c_before(Index rank, Index t) const {
    if (!kMemory || t == 0) return given(args_.initial.c, rank);
    return saved_.c + (packing_.offsets[t - 1] + rank) * hidden_;
  }

  Index state_at(Index rank) const {
    return (direction_ * packing_.batch + packing_.order[rank]) * hidden_;
  }

  Index output_at(Index rank, Index t) const {
    const Index row = packing_.row(packing_.order[rank], t, direction_);
    return (row * args_.directions + direction_) * hidden_;
  }

  View weights() const { return {as<float>(args_.weights[direction_].w), args_.width()}; }
  Index length(Index rank) const { return packing_.lengths[packing_.order[rank]]; }
  Index active(Index t) const { return active_among(packing_, ranks_, t); }
  float* dh(Index rank) const { return dh_ + (rank - ranks_.begin) * hidden_; }
  float* dc(Index rank) const { return dc_ + (rank - ranks_.begin) * hidden_; }

  const RecurrentArgs& args_;
  Packing packing_;
  Saved saved_;
  int direction_;
  Index hidden_;
  Range ranks_;
  Frozen w_;      // W as this pass multiplies by it, unless it is read in place
  float* zeros_;  // [hidden] stands for any state that is not given
  float* dh_;     // [batch, hidden] by rank: the gradient that later steps send back
  float* dc_;     // [batch, hidden]
};

/// Packs each direction's W, or its transpose, once for all steps and all threads.
std::array<Frozen, 2> pack_w(Team& team, const RecurrentArgs& args, bool transposed) {
  const Index k = transposed ? args.width() : args.hidden;
  const Index n = transposed ? args.hidden : args.width();
  const auto w_of = [&](Index direction) {
    const View w{as<float>(args.weights[direction].w), args.width()};
    return transposed ? w.transposed() : w;
  };
  if (reads_in_place(args.packing.used_rows(), w_of(0), k, n)) return {};
  const Index size = packed_size(k, n);
  auto* panels = team.scratch().take<float>(args.directions * size);
  const Index each = divide_up(n, kTileColumns);
  team.for_each(args.directions * each, k * kTileColumns / 4, [&](Index panel) {
    const Index j = panel % each * kTileColumns;
    pack(w_of(panel / each).from(0, j), k, std::min(kTileColumns, n - j),
         panels + panel / each * size + j * k);
  });
  return {Frozen{panels}, Frozen{panels + (args.directions - 1) * size}};
}

template <class F>
void run_slices(Team& team, const RecurrentArgs& args, bool backward, const F& run) {
  const Arena::Frame frame(team.scratch());
  const std::array<Frozen, 2> w = pack_w(team, args, backward);
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for_each_slice(team, args, Slice<CellType>::room(args),
                   [&](int direction, Range ranks, float* scratch) {
                     run(Slice<CellType>(args, direction, ranks, w[direction], scratch));
                   });
  });
}

/// Runs `product(direction)` for each direction, side by side.
template <class F>
void multiply_each(Team& team, const RecurrentArgs& args, const F& product) {
  const std::array<Product, 2> products = {product(0), product(args.directions - 1)};
  multiply(team, std::span(products).first(args.directions));
}

void add_weight_grads(Team& team, const RecurrentArgs& args, const RecurrentGrads& grads) {
  const Index rows = args.packing.used_rows();
  // sum [count, width] += inputs^T dz, over the rows from `first` on
  const auto add = [&](Real* sum, Index count, Index width, View inputs, View dz, Index first) {
    return Product{
        count,          width, rows - first, inputs.from(first, 0).transposed(), dz.from(first, 0),
        as<float>(sum), width}
        .accumulating();
  };
  const float one = 1;
  const Index without_h = args.initial.h == nullptr && rows > 0 ? args.packing.active(0) : 0;
  multiply_each(team, args, [&](int d) {
    return add(grads.weights[d].b, 1, args.z_width(), {&one, 0, 0}, Saved(args, d).z(), 0);
  });
  multiply_each(team, args, [&](int d) {
    return add(grads.weights[d].u, args.input, args.width(), input_of(args, d), Saved(args, d).z(),
               0);
  });
  multiply_each(team, args, [&](int d) {
    const Saved saved(args, d);
    return add(grads.weights[d].w, args.hidden, args.width(), {saved.previous_h, args.hidden},
               saved.z().from(0, args.w_start()), without_h);
  });
}

void write_input_grads(Team& team, const RecurrentArgs& args, Real* grads) {
  const Index rows = args.packing.used_rows();
  const Index width = args.width();
  float* dx = as<float>(grads);
  float* reversed_dx = Saved(args, 0).reversed_x;  // x is no longer needed
  multiply_each(team, args, [&](int d) {
    const View u{as<float>(args.weights[d].u), width};
    return Product{
        rows,      args.input, width, Saved(args, d).z(), u.transposed(), d == 0 ? dx : reversed_dx,
        args.input};
  });
  if (args.directions == 2) {
    team.for_each(rows, args.input, [&](Index row) {
      const float* from = reversed_dx + reversed_row(args.packing, row) * args.input;
      add_scaled(dx + row * args.input, 1, from, args.input);
    });
  }
  clear_spare_rows(args.packing, grads, args.input);
}

}  // namespace

Index CpuBackend::recurrent_saved_size(const RecurrentArgs& args) const {
  return args.directions * Saved::direction_size(args) +
         (args.directions - 1) * args.packing.rows * args.input;
}

void CpuBackend::recurrent_forward(const RecurrentArgs& args) {
  const Index rows = args.packing.used_rows();
  const Index width = args.width();
  if (args.directions == 2) {
    float* reversed_x = Saved(args, 1).reversed_x;
    team_.for_each(rows, args.input, [&](Index row) {
      const float* from = as<float>(args.x) + reversed_row(args.packing, row) * args.input;
      std::copy_n(from, args.input, reversed_x + row * args.input);
    });
  }
  multiply_each(team_, args, [&](int d) {
    const Saved saved(args, d);
    const View u{as<float>(args.weights[d].u), width};
    const View bias{as<float>(args.weights[d].b), 0};
    return Product{rows, width,       args.input,     input_of(args, d),
                   u,    saved.gates, saved.gate_row, bias};
  });
  for (int d = 0; d < args.directions && args.w_start() > 0; ++d) {
    // The columns that x U does not reach start from the bias alone.
    const Saved saved(args, d);
    const float* bias = as<float>(args.weights[d].b) + width;
    team_.for_each(rows, args.w_start(), [&](Index row) {
      std::copy_n(bias, args.w_start(), saved.gates + row * saved.gate_row + width);
    });
  }
  run_slices(team_, args, false, [](const auto& slice) { slice.forward(); });
  clear_spare_rows(args.packing, args.y, args.directions * args.hidden);
}

void CpuBackend::recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) {
  run_slices(team_, args, true, [&](const auto& slice) { slice.backward(grads); });
  add_weight_grads(team_, args, grads);
  if (grads.x != nullptr) write_input_grads(team_, args, grads.x);
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
