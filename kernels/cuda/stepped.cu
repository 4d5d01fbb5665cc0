// The loop through time for a W that does not fit on the chip. Each step is a product by cuBLAS,
// and a launch for the cells.
//
// Only the card knows which rows a step has, so the product's left side is an array of its own,
// with a row for each place in the batch. A step's product has too few tiles to fill the card, so
// its depth is cut in parts, which the cells add up.

#include "cuda/cuda_backend.h"
#include "cuda/recurrent_unit.h"

namespace reel::kernels::gpu {
namespace {

/// What one step's cells hand to the next product, and what that hands back.
struct Relay {
  Index batch, depth, columns, parts;
  bool bfloat;
  void* left;    // [directions, batch, depth] h, or dz
  float* sums;   // [directions, parts, batch, columns] h W, or dz W'
  float* state;  // [directions, batch, hidden] c, or dc

  __device__ void put(int direction, Index place, Index k, float value) const {
    const Index at = (direction * batch + place) * depth + k;
    if (bfloat) {
      static_cast<Bfloat*>(left)[at] = to_bfloat(value);
    } else {
      static_cast<float*>(left)[at] = value;
    }
  }

  __device__ float sum(int direction, Index place, Index column) const {
    const float* part = sums + (direction * parts * batch + place) * columns + column;
    float total = 0;
#pragma unroll 4
    for (Index i = 0; i < parts; ++i) total += part[i * batch * columns];
    return total;
  }
};

/// A thread for each unit of each sequence.
struct Position {
  int direction, place, j;

  __device__ explicit Position(const RecurrentArgs& args) {
    const auto hidden = static_cast<unsigned>(args.hidden);
    const auto batch = static_cast<unsigned>(std::max<Index>(args.packing.batch, 1));
    const auto at = static_cast<unsigned>(thread_index());
    j = static_cast<int>(at % hidden);
    direction = at / hidden >= batch && args.directions == 2 ? 1 : 0;
    place = static_cast<int>(at / hidden - direction * batch);  // past the batch, in spare threads
  }
};

/// Step -1 hands on the initial state.
template <class CellType>
__global__ void __launch_bounds__(kBlock)
    step_forward(const __grid_constant__ RecurrentArgs args, const Relay relay, int t) {
  using Own = Unit<CellType>;
  await_earlier_work();
  if (t < 0) clear_spare_rows(args);
  const Position at(args);
  const Own unit(args, at.direction, at.place, at.j);
  if (t < 0 ? !unit.exists() : !unit.has_step(t)) return;
  State<float> state{};
  if (t < 0) {
    state = unit.initial();
  } else {
    const int row = unit.row(t);
    typename Own::Gates z = unit.gates(row, Own::kBlocks);
    const bool has_h = t > 0 || args.initial.h != nullptr;
    const auto hw = [&](int g) {
      return has_h ? relay.sum(at.direction, at.place, g * args.hidden + at.j) : 0;
    };
    state = Own::forward(z, unit.bias(), hw, relay.state[thread_index()]);
    unit.keep_step(row, z, state);
  }
  relay.state[thread_index()] = state.c;
  relay.put(at.direction, at.place, at.j, state.h * unit.mask());
  unit.hand_on(t, unit.row(t + 1), state);
}

/// Step -1 finds the initial state's gradient.
template <class CellType>
__global__ void __launch_bounds__(kBlock)
    step_backward(const __grid_constant__ RecurrentArgs args, const RecurrentGrads grads,
                  const Relay relay, int t) {
  using Own = Unit<CellType>;
  await_earlier_work();
  const Position at(args);
  const Own unit(args, at.direction, at.place, at.j);
  if (!unit.exists()) return;
  const bool has_later = unit.has_step(t + 1);
  State<float> grad = unit.state_grad(grads.window, t, unit.final_grad(grads),
                                      has_later ? relay.sum(at.direction, at.place, at.j) : 0,
                                      has_later ? relay.state[thread_index()] : 0);
  if (t < 0) return unit.keep_initial_grad(grads, grad);
  typename Own::Gates dz{};  // zeros until the sequence's last step is reached
  if (unit.has_step(t)) {
    const int row = unit.row(t);
    dz = unit.gates(row);
    grad.h += unit.output_grad(grads, row);
    relay.state[thread_index()] =
        CellType::backward(dz, unit.c(t - 1, unit.row(t - 1)), unit.c(t, row), grad);
    unit.keep_gates(row, dz);
  }
  for (int g = 0; g < Own::kBlocks; ++g) {
    relay.put(at.direction, at.place, g * args.hidden + at.j, dz[Own::kGates - Own::kBlocks + g]);
  }
}

/// Enough that cuBLAS has a tile for each multiprocessor, and no more than divide the depth.
Index parts_for(const Card& card, Index batch, Index depth, Index columns) {
  constexpr Index kTile = 64, kLeastDepth = 64;
  const Index tiles = divide_up(batch, kTile) * divide_up(columns, kTile);
  Index parts = 1;
  while (card.is_tuned() && 2 * parts * tiles <= card.multiprocessors() &&
         depth % (16 * parts) == 0 && depth / (2 * parts) >= kLeastDepth) {
    parts *= 2;
  }
  return parts;
}

Relay make_relay(const Card& card, Arena& scratch, const RecurrentArgs& args, Index depth,
                 Index columns) {
  const Index batch = args.packing.batch;
  const Index rows = args.directions * batch;
  const Index parts = parts_for(card, batch, depth, columns);
  return {batch,
          depth,
          columns,
          parts,
          card.precision() == Precision::bf16,
          scratch.take<float>(rows * depth),
          scratch.take<float>(rows * parts * columns),
          scratch.take<float>(rows * args.hidden)};
}

/// relay.sums = relay.left times each direction's `w`.
void multiply_step(Cublas& cublas, const Relay& relay, std::span<const Matrix> w) {
  const Index size = relay.bfloat ? 2 : 4;
  for (Index d = 0; d < std::ssize(w) && relay.batch > 0; ++d) {
    const auto* left = static_cast<const char*>(relay.left) + d * relay.batch * relay.depth * size;
    cublas.multiply({relay.batch,
                     relay.columns,
                     relay.depth,
                     {reinterpret_cast<const Real*>(left), relay.depth},
                     w[d],
                     relay.sums + d * relay.parts * relay.batch * relay.columns,
                     relay.columns},
                    relay.bfloat, relay.parts);
  }
}

Grid units_of(const Card& card, const RecurrentArgs& args) {
  return threads_for(std::max(1, card.narrow(args.directions * args.packing.batch * args.hidden)));
}

}  // namespace

std::array<Matrix, 2> CudaBackend::step_weights(const RecurrentArgs& args, bool transposed) {
  std::array<Matrix, 2> w{};
  for (int d = 0; d < std::min(args.directions, 2); ++d) {
    w[d] = {args.weights[d].w, args.width()};
    if (stream_.card().precision() == Precision::bf16)
      w[d] = dense_copy(w[d], args.hidden, args.width(), true);
    w[d].transposed = transposed;
  }
  return w;
}

void CudaBackend::forward_by_steps(const RecurrentArgs& args) {
  const Arena::Frame frame(scratch_);
  const Relay relay = make_relay(stream_.card(), scratch_, args, args.hidden, args.width());
  const std::array<Matrix, 2> w = step_weights(args, false);
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for (int t = -1; t < args.packing.steps; ++t) {
      if (t > 0 || (t == 0 && args.initial.h != nullptr))
        multiply_step(cublas(), relay, std::span(w).first(args.directions));
      stream_.launch(step_forward<CellType>, units_of(stream_.card(), args), args, relay, t);
    }
  });
}

void CudaBackend::backward_by_steps(const RecurrentArgs& args, const RecurrentGrads& grads) {
  const Arena::Frame frame(scratch_);
  const Relay relay = make_relay(stream_.card(), scratch_, args, args.width(), args.hidden);
  const std::array<Matrix, 2> w = step_weights(args, true);
  const int last = static_cast<int>(args.packing.steps) - 1;
  with_cell(args.cell, [&]<class CellType>(CellType) {
    for (int t = last; t >= (wants_initial(grads) ? -1 : 0); --t) {
      if (t < last) multiply_step(cublas(), relay, std::span(w).first(args.directions));
      stream_.launch(step_backward<CellType>, units_of(stream_.card(), args), args, grads, relay,
                     t);
    }
  });
}

}  // namespace reel::kernels::gpu
