// Sums and maxima along an axis. A block takes up to 32 neighbouring columns, so that its reads
// coalesce, and shares the axis among the rest of its threads.

#include <bit>

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

constexpr Index kReadsAThread = 8;    // fewer are not worth a thread
constexpr Index kReadsAPart = 256;    // by each thread; more are worth a second pass
constexpr Index kEnoughBlocks = 512;  // to keep any card busy

/// An axis that is too long for its few blocks is cut in parts, and a second pass combines them.
struct Reduction {
  ReduceArgs args;               // out and winners are [outer, parts, inner]
  const int* indices = nullptr;  // in the second pass: where each of x came from
  bool accumulate = false;
  int columns = 1;  // of a block
  Index parts = 1;

  constexpr Index tiles() const { return divide_up(args.inner, columns); }
};

template <ReduceOp kOp>
__global__ void reduce_axis(const Reduction reduction) {
  await_earlier_work();
  const auto& [args, indices, accumulate, columns, parts] = reduction;
  const Index column = blockIdx.x % reduction.tiles() * columns + threadIdx.x % columns;
  const Index line = blockIdx.x / reduction.tiles();  // of out
  const Index slices = blockDim.x / columns;

  float sum = 0;
  Best best = Best::none();
  const Index end = column < args.inner ? args.count : 0;
  for (Index i = line % parts * slices + threadIdx.x / columns; i < end; i += parts * slices) {
    const Index at = (line / parts * args.count + i) * args.inner + column;
    const float x = as<float>(args.x)[at];
    if constexpr (kOp == ReduceOp::sum) {
      sum += x;
    } else {
      best = Max{}(best, {x, indices != nullptr ? indices[at] : static_cast<int>(i)});
    }
  }
  if constexpr (kOp == ReduceOp::sum) {
    best.value = combine_block(sum, Sum{}, columns);
  } else {
    best = combine_block(best, Max{}, columns);
  }

  if (column >= args.inner || threadIdx.x / columns > 0) return;
  const Index at = line * args.inner + column;
  as<float>(args.out)[at] = accumulate ? as<float>(args.out)[at] + best.value : best.value;
  if (kOp == ReduceOp::max && args.winners != nullptr) args.winners[at] = best.index;
}

void run(const Stream& stream, Arena& scratch, Reduction whole) {
  ReduceArgs& args = whole.args;
  if (args.outer == 0 || args.inner == 0) return;
  whole.columns = static_cast<int>(std::bit_ceil<std::size_t>(std::min<Index>(args.inner, kWarp)));
  const int threads = block_of(divide_up(args.count, kReadsAThread) * whole.columns);
  const Index blocks = args.outer * whole.tiles();
  const Index parts = std::min(divide_up(args.count * whole.columns, threads * kReadsAPart),
                               kEnoughBlocks / blocks);
  const auto kernel =
      args.op == ReduceOp::sum ? reduce_axis<ReduceOp::sum> : reduce_axis<ReduceOp::max>;
  if (parts <= 1) return stream.launch(kernel, {blocks, threads}, whole);

  const Arena::Frame frame(scratch);
  Reduction first{.args = args, .indices = whole.indices, .columns = whole.columns, .parts = parts};
  first.args.out = as_real(scratch.take<float>(args.outer * parts * args.inner));
  first.args.winners = scratch.take<int>(args.outer * parts * args.inner);
  stream.launch(kernel, {blocks * parts, threads}, first);
  args.count = parts;
  args.x = first.args.out;
  whole.indices = first.args.winners;
  run(stream, scratch, whole);
}

}  // namespace

void CudaBackend::reduce(const ReduceArgs& args) {
  if (args.outer * args.inner == 0 || add_if_small(small_op(args))) return;
  run(stream_, scratch_, {args});
}

void CudaBackend::add_rows(const Real* x, Index rows, Index width, Real* sums) {
  run(stream_, scratch_, {.args = {ReduceOp::sum, 1, rows, width, x, sums}, .accumulate = true});
}

}  // namespace reel::kernels::gpu
