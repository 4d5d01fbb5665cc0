// row_map and pooling: a thread for each element of the output.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"
#include "shared/row_maps.h"

namespace reel::kernels::gpu {
namespace {

__global__ void map_rows(const RowMapArgs args) {
  await_earlier_work();
  const Index i = thread_index();
  if (i < row_map_size(args)) args.out[i] = mapped_row(args, i);
}

__global__ void pool_sequences(const PoolArgs args) {
  await_earlier_work();
  const Index at = thread_index();
  const Index seq = at / args.width;
  if (seq >= args.packing.batch) return;
  const int length = args.packing.lengths[seq];
  float sum = 0;
  Best best = length > 0 ? Best::none() : Best{0, 0};
  for (int t = 0; t < length; ++t) {
    const float x = as<float>(args.in)[args.packing.row(seq, t) * args.width + at % args.width];
    sum += x;
    best = Max{}(best, {x, t});
  }
  if (args.op == PoolOp::mean && length > 0) sum /= static_cast<float>(length);
  as<float>(args.out)[at] = args.op == PoolOp::max ? best.value : sum;
  if (args.op == PoolOp::max) args.winners[at] = best.index;
}

__global__ void spread_pooled_grads(const PoolArgs args) {
  await_earlier_work();
  const Index row = thread_index() / args.width;
  if (row >= args.packing.used_rows()) return;
  const Index seq = args.packing.sequence[row];
  const Index at = seq * args.width + thread_index() % args.width;
  if (args.op == PoolOp::max && args.winners[at] != args.packing.position[row]) return;
  const int shares = args.op == PoolOp::mean ? args.packing.lengths[seq] : 1;
  as<float>(args.out)[thread_index()] += as<float>(args.in)[at] / static_cast<float>(shares);
}

}  // namespace

void CudaBackend::row_map(const RowMapArgs& args) {
  stream_.launch(map_rows, threads_for(row_map_size(args)), args);
}

void CudaBackend::pool_forward(const PoolArgs& args) {
  stream_.launch(pool_sequences, threads_for(args.packing.batch * args.width), args);
}

void CudaBackend::pool_backward(const PoolArgs& args) {
  stream_.launch(spread_pooled_grads, threads_for(args.packing.rows * args.width), args);
}

}  // namespace reel::kernels::gpu
