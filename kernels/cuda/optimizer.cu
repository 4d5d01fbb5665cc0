// grad_norm and update. One launch takes many parameters, and a warp takes a row at a time.

#include "cuda/cuda_backend.h"
#include "cuda/formulas.h"
#include "cuda/threads.h"

namespace reel::kernels::gpu {
namespace {

constexpr Index kDenseRow = 128;  // a parameter without marks is cut into rows this long
constexpr Index kMostBlocks = 1024;
constexpr Index kGroupSize = 32;  // a kernel's arguments may take 4 KB

constexpr Index row_length(const Trainable& p) {
  return p.touched != nullptr ? p.width : kDenseRow;
}

constexpr Index row_count(const Trainable& p) {
  return p.touched != nullptr ? p.rows : divide_up(p.rows * p.width, kDenseRow);
}

/// Parameters, by value so that a recorded launch holds them, with their rows numbered end to end.
struct Group {
  std::array<Trainable, kGroupSize> members{};
  std::array<Index, kGroupSize> ends{};

  Group(std::span<const Trainable> all, Index first) {
    for (Index i = 0, rows = 0; i < kGroupSize; ++i) {
      if (first + i < std::ssize(all)) members[i] = all[first + i];
      ends[i] = rows += row_count(members[i]);
    }
  }

  Grid grid() const { return {std::min(divide_up(ends.back(), kBlock / kWarp), kMostBlocks)}; }

  /// Calls `visit(parameter, element)` for this thread's share of those in use, and then
  /// `finish(mark)` in the whole warp if the row has a mark.
  template <class Visit, class Finish>
  __device__ void for_each_weight(const Visit& visit, const Finish& finish) const {
    const Index warps = Index{gridDim.x} * blockDim.x / kWarp;
    int member = 0;
    for (Index at = thread_index() / kWarp; at < ends.back(); at += warps) {
      while (at >= ends[member]) ++member;
      const Trainable& p = members[member];
      const Index row = member > 0 ? at - ends[member - 1] : at;
      if (p.touched != nullptr && p.touched[row] == 0) continue;
      const Index end = std::min((row + 1) * row_length(p), p.rows * p.width);
      for (Index i = row * row_length(p) + lane(); i < end; i += kWarp) visit(p, i);
      if (p.touched != nullptr) finish(p.touched[row]);
    }
  }
};

__global__ void sum_squares(const __grid_constant__ Group group, float* of_block) {
  await_earlier_work();
  float sum = 0;
  group.for_each_weight(
      [&](const Trainable& p, Index i) { sum += as<float>(p.grad)[i] * as<float>(p.grad)[i]; },
      [](int /*mark*/) {});
  sum = combine_block(sum, Sum{});
  if (threadIdx.x == 0) of_block[blockIdx.x] = sum;
}

/// One block.
__global__ void root_of_sum(const float* sums, Index count, float* root) {
  await_earlier_work();
  float sum = 0;
  for (Index i = threadIdx.x; i < count; i += blockDim.x) sum += sums[i];
  sum = combine_block(sum, Sum{});
  if (threadIdx.x == 0) *root = sqrtf(sum);
}

/// One thread. The scalars take powers of doubles, which most cards are slow at.
__global__ void find_scalars(const UpdateArgs args, UpdateScalars<float>* scalars) {
  await_earlier_work();
  *scalars = UpdateScalars<float>(args);
}

/// After a fault the gradients are dropped: on the host the step would have thrown before them.
__global__ void update_weights(UpdateRule rule, const __grid_constant__ Group group,
                               const UpdateScalars<float>* found, const Fault* fault) {
  await_earlier_work();
  const auto dropped = static_cast<bool>(*fault);
  const UpdateScalars<float> scalars = *found;
  const auto update = [&](const Trainable& p, Index i) {
    if (dropped) {
      as<float>(p.grad)[i] = 0;
    } else {
      update_weight(rule, scalars, p, i);
    }
  };
  group.for_each_weight(update, [](int& mark) {
    __syncwarp();  // every lane has read the mark
    if (lane() == 0) mark = 0;
  });
}

}  // namespace

void CudaBackend::grad_norm(const GradNormArgs& args) {
  const Index size = std::ssize(args.parameters);
  const Arena::Frame frame(scratch_);
  auto* sums = scratch_.take<float>(divide_up(size, kGroupSize) * kMostBlocks);
  Index count = 0;
  for (Index first = 0; first < size; first += kGroupSize) {
    const Group group(args.parameters, first);
    stream_.launch(sum_squares, group.grid(), group, sums + count);
    count += group.grid().blocks;
  }
  stream_.launch(root_of_sum, {1}, sums, count, as<float>(args.norm));
}

void CudaBackend::update(const UpdateArgs& args) {
  const Arena::Frame frame(scratch_);
  auto* scalars = scratch_.take<UpdateScalars<float>>(1);
  UpdateArgs settings = args;
  settings.parameters = {};  // host memory
  stream_.launch(find_scalars, {1, 1}, settings, scalars);
  for (Index first = 0; first < std::ssize(args.parameters); first += kGroupSize) {
    const Group group(args.parameters, first);
    stream_.launch(update_weights, group.grid(), args.rule, group, scalars, fault());
  }
}

}  // namespace reel::kernels::gpu
