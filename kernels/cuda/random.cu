// random and dropout: a thread for each element, with the same hashes as the host.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"
#include "shared/random_bits.h"

namespace reel::kernels::gpu {
namespace {

__global__ void draw_samples(const RandomArgs args) {
  await_earlier_work();
  const Index i = thread_index();
  if (i >= args.count) return;
  as<float>(args.out)[i] = static_cast<float>(random_sample(args, array_key(args.key), i));
}

__global__ void drop_units(const DropoutArgs args, float scale) {
  await_earlier_work();
  const Index i = thread_index();
  if (i >= args.rows * args.width) return;
  const bool dropped = is_dropped(args.rate, row_key(args, i / args.width), i % args.width);
  as<float>(args.out)[i] = as<float>(args.x)[i] * (dropped ? 0 : scale);
}

}  // namespace

void CudaBackend::random(const RandomArgs& args) {
  stream_.launch(draw_samples, threads_for(args.count), args);
}

void CudaBackend::dropout(const DropoutArgs& args) {
  const auto scale = static_cast<float>(1 / (1 - args.rate));
  stream_.launch(drop_units, threads_for(args.rows * args.width), args, scale);
}

}  // namespace reel::kernels::gpu
