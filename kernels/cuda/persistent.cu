// The loop through time as one launch, with W in shared memory from the first step to the last.
//
// One block's memory is too small, so a cluster of blocks shares the units, and each keeps the
// columns of W that belong to its own. Going forward a block needs all of h, so each sends its
// units to all. Going back it has only its own dz, which gives a share of every unit's dh, so it
// sends each block that share. Either way they meet once a step, at the cluster's barrier, and
// never wait for another cluster. Each block has two mailboxes, so that a fast one cannot overwrite
// what a slow one reads.

#include "cuda/cuda_backend.h"
#include "cuda/persistent_plan.h"
#include "cuda/recurrent_unit.h"
#include "cuda/squares.h"

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): shared memory has 32-bit
// addresses
namespace reel::kernels::gpu {
namespace {

constexpr int kWarps = kPersistentThreads / kWarp;

/// A block's place in the plan, its shared memory, and this thread's unit within it.
struct Block {
  const PersistentPlan& plan;
  int member;  // of its cluster
  int group, direction;
  int slot, own_unit;  // the thread's sequence among the cluster's, and its unit among the block's
  float* weights;
  float* mailboxes;
  float* sums;
  int* longest;  // [quads] the length of each one's first sequence

  __device__ explicit Block(const PersistentPlan& of)
      : plan(of),
        member(static_cast<int>(blockIdx.x) % plan.cluster),
        group(static_cast<int>(blockIdx.x) / plan.cluster % plan.groups),
        direction(static_cast<int>(blockIdx.x) / plan.cluster / plan.groups),
        slot(static_cast<int>(threadIdx.x) / plan.units),
        own_unit(static_cast<int>(threadIdx.x) % plan.units),
        weights(shared_floats()),
        mailboxes(weights + plan.weights_size()),
        sums(mailboxes + 2 * plan.mailbox_size()),
        longest(reinterpret_cast<int*>(sums + plan.sums_size())) {}

  __device__ int slots() const { return plan.quads * kQuad; }
  __device__ int place(int of_slot) const { return of_slot * plan.groups + group; }
  __device__ int j() const { return member * plan.units + own_unit; }
  __device__ float* mailbox(int t) const { return mailboxes + (t & 1) * plan.mailbox_size(); }

  template <class CellType>
  __device__ Unit<CellType> unit(const RecurrentArgs& args) const {
    return {args, direction, slot < slots() ? place(slot) : args.packing.batch, j()};
  }

  /// Where row k of a [quads, rows, 4] array has a slot's value.
  __device__ static int in_quads(int of_slot, int rows, int k) {
    return (of_slot / kQuad * rows + k) * kQuad + of_slot % kQuad;
  }

  /// Puts W[k, the block's column] at k * k_stride + column * column_stride, with zeros as padding,
  /// and clears the rest of the memory.
  __device__ void load(const RecurrentArgs& args, int blocks, int k_stride,
                       int column_stride) const {
    const auto hidden = static_cast<int>(args.hidden);
    const auto* w = as<float>(direction == 0 ? args.weights[0].w : args.weights[1].w);
    for (int column = lane(); column < plan.columns; column += kWarp) {
      const int of_unit = member * plan.units + column % plan.units;
      const int rows = column / plan.units < blocks && of_unit < hidden ? hidden : 0;
      const int from = column / plan.units * hidden + of_unit;
#pragma unroll 8
      for (int k = warp(); k < plan.depth; k += kWarps) {
        weights[k * k_stride + column * column_stride] =
            k < rows ? w[k * blocks * hidden + from] : 0;
      }
    }
    for (float* at = mailboxes + threadIdx.x; at < sums + plan.sums_size();
         at += kPersistentThreads)
      *at = 0;
  }

  __device__ void find_lengths(const Packing& packing) const {
    const auto quad = static_cast<int>(threadIdx.x);
    if (quad >= plan.quads) return;
    const int first = place(quad * kQuad);
    longest[quad] = first < packing.batch ? packing.lengths[packing.order[first]] : 0;
  }

  /// This thread's h W, for gate g.
  __device__ float sum_of_parts(int g) const {
    const float* part = sums + slot * plan.columns + g * plan.units + own_unit;
    float sum = 0;
    for (int i = 0; i < plan.parts; ++i) sum += part[i * slots() * plan.columns];
    return sum;
  }

  // What a block writes before it arrives, the others may read once they have waited.

  __device__ void arrive() const {
    if (plan.cluster > 1) arrive_in_cluster();
  }
  __device__ void wait() const { plan.cluster > 1 ? wait_for_cluster() : __syncthreads(); }
  __device__ float* in_member(int other, float* own) const {
    return plan.cluster > 1 ? in_block_of_cluster(other, own) : own;
  }
};

/// A warp multiplies a quad of rows, as [depth, 4], by 32 columns of `right`. Each group of eight
/// lanes takes every fourth k, so a weight is read once for four rows. A lane gets four columns of
/// one row: those from 4 * (lane % 8), of row lane / 8.
__device__ float4 multiply_quad(const float* left, const float* right, int right_row, int depth) {
  const int turn = lane() / 8;
  left += turn * kQuad;
  right += turn * right_row + lane() % 8 * 4;
  Square sums{};
#pragma unroll 4
  for (int k = 0; k < depth; k += 4) {
    add_outer_product(sums, four_at(left + k * kQuad), four_at(right + k * right_row));
  }
  // Twice over, a lane keeps half of its rows and swaps the others.
  const auto fold = [](float4 low, float4 high, int distance) {
    const bool is_high = (lane() & distance) != 0;
    const float4 kept = is_high ? high : low;
    const float4 sent = is_high ? low : high;
    return float4{
        kept.x + value_of_lane_xor(sent.x, distance), kept.y + value_of_lane_xor(sent.y, distance),
        kept.z + value_of_lane_xor(sent.z, distance), kept.w + value_of_lane_xor(sent.w, distance)};
  };
  const float4 first = fold(sums[0], sums[2], 16);
  const float4 second = fold(sums[1], sums[3], 16);
  return fold(first, second, 8);
}

/// sums [parts, slots, columns] = h W, for the quads that have a step t.
__device__ void multiply_forward(const Block& block, int t) {
  const PersistentPlan& plan = block.plan;
  const int strips = plan.columns / kWarp;
  const int span = plan.depth / plan.parts;
  for (int task = warp(); task < plan.quads * plan.parts * strips; task += kWarps) {
    const int quad = task / (plan.parts * strips);
    if (block.longest[quad] <= t) break;
    const int part = task / strips % plan.parts;
    const int column = task % strips * kWarp;
    const float4 sum =
        multiply_quad(block.mailbox(t) + Block::in_quads(quad * kQuad, plan.depth, part * span),
                      block.weights + part * span * plan.columns + column, plan.columns, span);
    const int row = part * block.slots() + quad * kQuad + lane() / 8;
    four_at(block.sums + row * plan.columns + column + lane() % 8 * 4) = sum;
  }
}

/// Sends each block this one's share of dz W' for its units, into a mailbox [cluster, slots,
/// units].
__device__ void multiply_backward(const Block& block, int t) {
  const PersistentPlan& plan = block.plan;
  const int strips = plan.depth / kWarp;
  for (int task = warp(); task < plan.quads * strips; task += kWarps) {
    const int quad = task / strips;
    if (block.longest[quad] <= t) break;
    const int first = task % strips * kWarp;
    const float4 share = multiply_quad(block.sums + Block::in_quads(quad * kQuad, plan.columns, 0),
                                       block.weights + first, plan.depth + 4, plan.columns);
    const int j = first + lane() % 8 * 4;
    if (j >= plan.cluster * plan.units) continue;
    const int row = block.member * block.slots() + quad * kQuad + lane() / 8;
    four_at(block.in_member(j / plan.units, block.mailbox(t) + row * plan.units + j % plan.units)) =
        share;
  }
}

template <class CellType>
__global__ void __launch_bounds__(kPersistentThreads, 1)
    run_forward(const __grid_constant__ RecurrentArgs args,
                const __grid_constant__ PersistentPlan plan) {
  using Own = Unit<CellType>;
  const Block block(plan);
  await_earlier_work();
  block.load(args, Own::kBlocks, plan.columns, 1);
  block.find_lengths(args.packing);
  const Own unit = block.unit<CellType>(args);
  const auto send = [&](int t, float h) {
    float* own = block.mailbox(t) + Block::in_quads(block.slot, plan.depth, block.j());
    for (int member = 0; member < plan.cluster; ++member)
      *block.in_member(member, own) = h * unit.mask();
  };
  const bool is_given = args.initial.h != nullptr;
  block.arrive();
  State<float> state = unit.exists() ? unit.initial() : State<float>{};
  const typename Own::Gates bias = unit.exists() ? unit.bias() : typename Own::Gates{};
  int row = unit.row(0);
  int next_row = unit.row(1);
  typename Own::Gates z = unit.gates(row, unit.has_step(0) ? Own::kBlocks : 0);
  block.wait();  // every block has started, and has cleared its mailboxes
  if (is_given) {
    if (unit.exists()) send(0, state.h);
    block.arrive();
    block.wait();
  }
  if (unit.exists()) unit.hand_on(-1, row, state);

  const int steps = block.longest[0];
  for (int t = 0; t < steps; ++t) {
    if (t > 0 || is_given) multiply_forward(block, t);
    __syncthreads();
    const auto hw = [&](int g) { return block.sum_of_parts(g); };
    if (unit.has_step(t)) {
      state = Own::forward(z, bias, hw, state.c);
      if (unit.has_step(t + 1)) send(t + 1, state.h);
    }
    // Arriving waits for earlier writes, so the slow ones to global memory come after it.
    block.arrive();
    if (unit.has_step(t)) {
      unit.keep_step(row, z, state);
      unit.hand_on(t, next_row, state);
      row = next_row;
      z = unit.gates(row, unit.has_step(t + 1) ? Own::kBlocks : 0);
      next_row = unit.row(t + 2);
    }
    block.wait();
  }
  clear_spare_rows(args);
}

template <class CellType>
__global__ void __launch_bounds__(kPersistentThreads, 1)
    run_backward(const __grid_constant__ RecurrentArgs args,
                 const __grid_constant__ RecurrentGrads grads,
                 const __grid_constant__ PersistentPlan plan) {
  using Own = Unit<CellType>;
  const Block block(plan);
  block.load(args, Own::kBlocks, 1, plan.depth + 4);  // W is as the forward pass found it
  await_earlier_work();
  block.find_lengths(args.packing);
  const Own unit = block.unit<CellType>(args);
  block.arrive();
  const State<float> of_final = unit.exists() ? unit.final_grad(grads) : State<float>{};
  block.wait();
  const int steps = block.longest[0];

  // Step t's inputs are read a step early, and the rows that they are in a step before that.
  int row = unit.row(steps - 1);
  int earlier_row = unit.row(steps - 2);
  typename Own::Gates gates{};
  float c = 0, previous_c = 0, dy = 0, dc = 0;
  const auto fetch = [&](int t) {
    if (!unit.has_step(t)) return;
    gates = unit.gates(row);
    c = unit.c(t, row);
    previous_c = unit.c(t - 1, earlier_row);
    dy = unit.output_grad(grads, row);
  };
  const auto state_grad = [&](int t) {
    const float* share = block.mailbox(t + 1) + block.slot * plan.units + block.own_unit;
    float dh = 0;
    for (int member = 0; member < plan.cluster; ++member)
      dh += share[member * block.slots() * plan.units];
    return unit.state_grad(grads.window, t, of_final, dh, dc);
  };
  fetch(steps - 1);
  for (int t = steps - 1; t >= 0; --t) {
    const int earliest_row = unit.row(t - 2);
    if (unit.has_step(t)) {
      State<float> grad = state_grad(t);
      grad.h += dy;
      dc = CellType::backward(gates, previous_c, c, grad);
      for (int g = 0; g < Own::kBlocks; ++g) {
        block.sums[Block::in_quads(block.slot, plan.columns, g * plan.units + block.own_unit)] =
            gates[Own::kGates - Own::kBlocks + g];
      }
      unit.keep_gates(row, gates);
    }
    row = std::exchange(earlier_row, earliest_row);
    fetch(t - 1);
    __syncthreads();
    if (t > 0 || wants_initial(grads)) multiply_backward(block, t);
    block.arrive();
    block.wait();
  }
  if (unit.exists() && wants_initial(grads)) unit.keep_initial_grad(grads, state_grad(-1));
}

}  // namespace

bool CudaBackend::forward_on_chip(const RecurrentArgs& args) {
  const std::optional<PersistentPlan> plan = plan_persistent(stream_.card(), args);
  if (!plan) return false;
  with_cell(args.cell, [&]<class CellType>(CellType) {
    stream_.launch(run_forward<CellType>, plan->grid(args.directions), args, *plan);
  });
  return true;
}

bool CudaBackend::backward_on_chip(const RecurrentArgs& args, const RecurrentGrads& grads) {
  const std::optional<PersistentPlan> plan = plan_persistent(stream_.card(), args);
  if (!plan) return false;
  with_cell(args.cell, [&]<class CellType>(CellType) {
    stream_.launch(run_backward<CellType>, plan->grid(args.directions), args, grads, *plan);
  });
  return true;
}

}  // namespace reel::kernels::gpu
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
