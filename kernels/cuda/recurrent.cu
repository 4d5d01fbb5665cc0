// The loop through time and back, with one launch a step for both directions. A thread has one
// unit of one sequence: it finds that unit's share of the recurrent product, then runs its cell.
// All that does not depend on the step before is a cuBLAS product outside the loop.

#include "cuda/cuda_backend.h"
#include "cuda/formulas.h"
#include "cuda/step_product.h"

namespace reel::kernels::gpu {
namespace {

/// What one direction keeps for the backward pass. Products read the first two whole, so their
/// spare rows are zero.
struct Saved {
  float* gates;       // [rows, z_width] first the gates, and then dz
  float* previous_h;  // [rows, hidden] masked
  float* c;           // [rows, hidden] if the cell has one

  static constexpr Index size(const RecurrentArgs& args) {
    return args.packing.rows * (args.z_width() + (has_memory(args.cell) ? 2 : 1) * args.hidden);
  }

  constexpr Saved(const RecurrentArgs& args, int direction)
      : gates(as<float>(args.saved) + direction * size(args)),
        previous_h(gates + args.packing.rows * args.z_width()),
        c(previous_h + args.packing.rows * args.hidden) {}
};

__device__ float read_or(const Real* array, Index at, float otherwise) {
  return array != nullptr ? as<float>(array)[at] : otherwise;
}

__device__ void write_if_wanted(Real* array, Index at, float value) {
  if (array != nullptr) as<float>(array)[at] = value;
}

/// A block has kTileRows neighbouring places in the batch, and kWarp neighbouring units.
Grid tiles_for(const RecurrentArgs& args) {
  return {args.directions * divide_up(args.packing.batch, kTileRows) *
          divide_up(args.hidden, kWarp)};
}

/// This thread's unit, in a grid from tiles_for.
struct Unit {
  const RecurrentArgs& args;
  int direction;
  Index j;  // may lie past `hidden`
  Index seq = 0;
  int length = -1;  // of the sequence; this, past the batch, is shorter than any step
  int longest;      // in the block

  __device__ explicit Unit(const RecurrentArgs& layer) : args(layer) {
    const Packing& packing = args.packing;
    const Index columns = divide_up(args.hidden, kWarp);
    const Index groups = divide_up(packing.batch, kTileRows);
    const Index first_place = blockIdx.x / columns % groups * kTileRows;
    direction = static_cast<int>(blockIdx.x / columns / groups);
    j = blockIdx.x % columns * kWarp + lane();
    longest = packing.lengths[packing.order[first_place]];
    if (first_place + warp() >= packing.batch) return;
    seq = packing.order[first_place + warp()];
    length = packing.lengths[seq];
  }

  __device__ bool has_step(Index t) const { return t < length && j < args.hidden; }
  __device__ Saved saved() const { return {args, direction}; }
  __device__ Index row(Index t) const { return args.packing.row(seq, t, direction); }

  // Where the unit is in an array of states, in `y`, and in the saved arrays.

  __device__ Index in_state() const {
    return (direction * args.packing.batch + seq) * args.hidden + j;
  }
  __device__ Index in_y(Index t) const {
    return (row(t) * args.directions + direction) * args.hidden + j;
  }
  __device__ Index in_saved(Index t) const { return row(t) * args.hidden + j; }
  __device__ float* gates(Index t) const { return saved().gates + row(t) * args.z_width() + j; }

  __device__ float mask() const { return read_or(args.mask, in_state(), 1); }

  /// After step t, which is -1 before the first.
  __device__ float c(Index t) const {
    if (!has_memory(args.cell)) return 0;
    return t >= 0 ? saved().c[in_saved(t)] : read_or(args.initial.c, in_state(), 0);
  }

  /// Leaves the state after step t for the next step, or as the final state.
  __device__ void hand_on(Index t, State<float> state) const {
    if (t + 1 < length) {
      saved().previous_h[in_saved(t + 1)] = state.h * mask();
    } else {
      write_if_wanted(args.final.h, in_state(), state.h);
      write_if_wanted(args.final.c, in_state(), state.c);
    }
  }
};

/// A thread for each element of y.
__global__ void clear_spare_rows(const RecurrentArgs args) {
  const Index j = thread_index() % args.hidden;
  const Index pass = thread_index() / args.hidden;
  const Index row = pass / args.directions;
  if (row < args.packing.used_rows() || row >= args.packing.rows) return;
  const Saved saved(args, static_cast<int>(pass % args.directions));
  as<float>(args.y)[thread_index()] = 0;
  saved.previous_h[row * args.hidden + j] = 0;
  for (Index i = j; i < args.z_width(); i += args.hidden) {
    saved.gates[row * args.z_width() + i] = 0;
  }
}

__global__ void start_sequences(const RecurrentArgs args) {
  const Unit unit(args);
  if (!unit.has_step(-1)) return;
  unit.hand_on(-1, {read_or(args.initial.h, unit.in_state(), 0), unit.c(-1)});
}

/// `xu` is [directions, rows, width].
template <class CellType>
__global__ void __launch_bounds__(kBlock, kBlocksAtOnce)
    step_forward(const __grid_constant__ RecurrentArgs args, const float* xu, Index t) {
  constexpr int kBlocks = shape_of(CellType::kKind).blocks;
  constexpr int kGates = z_blocks(CellType::kKind);
  const Unit unit(args);
  if (t >= unit.longest) return;
  const Index hidden = args.hidden;
  const auto& weights = args.weights[unit.direction];

  // z = x_t U + h_{t-1} W + b
  const float* h = t < unit.length ? unit.saved().previous_h + unit.row(t) * hidden : nullptr;
  const auto hw = step_product<kBlocks>(h, {as<float>(weights.w), hidden, hidden}, unit.j);
  if (!unit.has_step(t)) return;
  xu += (unit.direction * args.packing.rows + unit.row(t)) * kBlocks * hidden + unit.j;
  std::array<float, kGates> gates{};
  for (int g = 0; g < kGates; ++g) gates[g] = as<float>(weights.b)[g * hidden + unit.j];
  for (int g = 0; g < kBlocks; ++g) gates[g] += xu[g * hidden];
  for (int g = 0; g < kBlocks; ++g) gates[kGates - kBlocks + g] += hw[g];

  const State<float> state = CellType::forward(gates, unit.c(t - 1));
  float* kept = unit.gates(t);
  for (int g = 0; g < kGates; ++g) kept[g * hidden] = gates[g];
  if (has_memory(CellType::kKind)) unit.saved().c[unit.in_saved(t)] = state.c;
  as<float>(args.y)[unit.in_y(t)] = state.h;
  unit.hand_on(t, state);
}

struct BackwardScratch {
  float* w_transposed;  // [directions, width, hidden]
  float* dc;            // [directions, batch, hidden] from each step to the one before
};

/// Finds dz at step t from dz at step t + 1. Step -1 finds the initial state's gradient.
template <class CellType>
__global__ void __launch_bounds__(kBlock, kBlocksAtOnce)
    step_backward(const RecurrentArgs args, const RecurrentGrads grads,
                  const BackwardScratch scratch, Index t) {
  constexpr int kGates = z_blocks(CellType::kKind);
  const Unit unit(args);
  if (t >= unit.longest) return;
  const Index hidden = args.hidden;
  const Index width = args.width();

  // What the later steps say about this step's state: dh = dz W', and dc.
  const bool is_last = t + 1 >= unit.length;
  const float* dz =
      is_last ? nullptr : unit.saved().gates + unit.row(t + 1) * args.z_width() + args.w_start();
  const StepWeights back{scratch.w_transposed + unit.direction * width * hidden, width, hidden};
  const float dh = step_product<1>(dz, back, unit.j)[0];
  if (!unit.has_step(t)) return;
  const Index own = unit.in_state();
  const bool truncated = grads.window > 0 && t >= 0 && (t + 1) % grads.window == 0;
  State<float> grad{0, 0};
  if (is_last) {
    grad = {read_or(grads.final.h, own, 0), read_or(grads.final.c, own, 0)};
  } else if (!truncated) {
    grad = {dh * unit.mask(), scratch.dc[own]};
  }
  if (t < 0) {
    write_if_wanted(grads.initial.h, own, grad.h);
    write_if_wanted(grads.initial.c, own, grad.c);
    return;
  }

  grad.h += as<float>(grads.y)[unit.in_y(t)];
  float* kept = unit.gates(t);
  std::array<float, kGates> gates{};
  for (int g = 0; g < kGates; ++g) gates[g] = kept[g * hidden];
  scratch.dc[own] = CellType::backward(gates, unit.c(t - 1), unit.c(t), grad);
  for (int g = 0; g < kGates; ++g) kept[g * hidden] = gates[g];
}

/// A spare row of x may hold a NaN, which the zeros in dz would not keep out of dU.
__global__ void copy_used_rows(const RecurrentArgs args, float* x) {
  const Index row = thread_index() / args.input;
  if (row >= args.packing.rows) return;
  x[thread_index()] = row < args.packing.used_rows() ? as<float>(args.x)[thread_index()] : 0;
}

}  // namespace

Index CudaBackend::recurrent_saved_size(const RecurrentArgs& args) const {
  return args.directions * Saved::size(args);
}

void CudaBackend::recurrent_forward(const RecurrentArgs& args) {
  const Index rows = args.packing.rows;
  const Index width = args.width();
  const Arena::Frame frame(scratch_);
  auto* xu = scratch_.take<float>(args.directions * rows * width);
  for (int d = 0; d < args.directions; ++d) {
    gemm({rows,
          width,
          args.input,
          {args.x, args.input},
          {args.weights[d].u, width},
          as_real(xu + d * rows * width)});
  }
  run_steps(args, xu);
}

void CudaBackend::unroll(const UnrollArgs& args) {
  RecurrentArgs layer = args.layer;
  const Index rows = layer.packing.rows;
  const Index width = layer.width();
  const Arena::Frame frame(scratch_);
  layer.mask = nullptr;
  layer.saved = as_real(scratch_.take<float>(recurrent_saved_size(layer)));
  auto* xu = scratch_.take<float>(layer.directions * rows * width);
  for (int d = 0; d < layer.directions; ++d) {
    float* own = xu + d * rows * width;
    if (args.places != nullptr) {
      gather({{rows, args.xu_rows, width, rows, args.places}, args.xu[d], as_real(own)});
    } else {
      copy_matrix(own, rows, width, {args.xu[d], {width, 1}});
    }
  }
  run_steps(layer, xu);
}

void CudaBackend::run_steps(const RecurrentArgs& args, const float* xu) {
  const Index outputs = args.packing.rows * args.directions * args.hidden;
  stream_.launch(clear_spare_rows, threads_for(outputs), args);
  stream_.launch(start_sequences, tiles_for(args), args);
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for (Index t = 0; t < args.packing.steps; ++t) {
      stream_.launch(step_forward<CellType>, tiles_for(args), args, xu, t);
    }
  });
}

void CudaBackend::recurrent_backward(const RecurrentArgs& args, const RecurrentGrads& grads) {
  const Index rows = args.packing.rows;
  const Index input = args.input;
  const Index hidden = args.hidden;
  const Index width = args.width();
  const Arena::Frame frame(scratch_);
  const BackwardScratch scratch{
      scratch_.take<float>(args.directions * width * hidden),
      scratch_.take<float>(args.directions * args.packing.batch * hidden)};
  for (int d = 0; d < args.directions; ++d) {
    copy_matrix(scratch.w_transposed + d * width * hidden, width, hidden,
                {args.weights[d].w, {1, width}});
  }
  const Index earliest = grads.initial.h != nullptr || grads.initial.c != nullptr ? -1 : 0;
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for (Index t = args.packing.steps - 1; t >= earliest; --t) {
      stream_.launch(step_backward<CellType>, tiles_for(args), args, grads, scratch, t);
    }
  });

  // Every step used the same weights, so each of their gradients is one product over all rows.
  auto* x = scratch_.take<float>(rows * input);
  stream_.launch(copy_used_rows, threads_for(rows * input), args, x);
  for (int d = 0; d < args.directions; ++d) {
    const Saved saved(args, d);
    const Matrix dz{as_real(saved.gates), args.z_width()};
    const Matrix dz_of_w{as_real(saved.gates + args.w_start()), args.z_width()};
    const auto& [du, dw, db] = grads.weights[d];
    gemm({input, width, rows, {as_real(x), input, true}, dz, du, true});
    gemm({hidden, width, rows, {as_real(saved.previous_h), hidden, true}, dz_of_w, dw, true});
    add_rows(dz.data, rows, args.z_width(), db);
    if (grads.x != nullptr) {
      gemm({rows, input, width, dz, {args.weights[d].u, width, true}, grads.x, d > 0});
    }
  }
}

}  // namespace reel::kernels::gpu
