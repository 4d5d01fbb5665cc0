// softmax and cross_entropy: a block for each row.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

Grid block_a_row(Index rows, Index classes) { return {rows, block_of(classes / 4)}; }

/// One row's log-probabilities. The whole block must make it.
class LogSoftmax {
 public:
  __device__ LogSoftmax(const Real* scores, Index classes)
      : scores_(as<float>(scores) + blockIdx.x * classes) {
    for (Index j = threadIdx.x; j < classes; j += blockDim.x) top_ = fmaxf(top_, scores_[j]);
    top_ = combine_block(top_, Max{});
    float total = 0;
    for (Index j = threadIdx.x; j < classes; j += blockDim.x) total += expf(scores_[j] - top_);
    log_total_ = logf(combine_block(total, Sum{}));
  }

  __device__ float operator[](Index j) const { return scores_[j] - top_ - log_total_; }

 private:
  const float* scores_;
  float top_ = -kInfinity;
  float log_total_;
};

__global__ void softmax_rows(const SoftmaxArgs args) {
  const LogSoftmax log_probability(args.scores, args.classes);
  float* out = as<float>(args.out) + blockIdx.x * args.classes;
  for (Index j = threadIdx.x; j < args.classes; j += blockDim.x) {
    out[j] = args.logarithm ? log_probability[j] : expf(log_probability[j]);
  }
}

/// Every class's target is `spread`, and the label's is `peak` more.
__global__ void cross_entropy_rows(const CrossEntropyArgs args, float spread, float peak,
                                   Fault* fault) {
  const Index row = blockIdx.x;
  const int label = args.labels[row];
  const bool counts = !report(label_fault(args.labels, row, args.classes), fault) && label != kNone;
  const LogSoftmax log_probability(args.scores, args.classes);
  float* slopes = as<float>(args.slopes) + row * args.classes;
  float loss = 0;
  for (Index j = threadIdx.x; j < args.classes; j += blockDim.x) {
    const float target = j == label ? spread + peak : spread;
    if (counts && target > 0) loss -= target * log_probability[j];
    slopes[j] = counts ? expf(log_probability[j]) - target : 0;
  }
  loss = combine_block(loss, Sum{});
  if (threadIdx.x == 0) as<float>(args.losses)[row] = loss;
}

}  // namespace

void CudaBackend::softmax(const SoftmaxArgs& args) {
  stream_.launch(softmax_rows, block_a_row(args.rows, args.classes), args);
}

void CudaBackend::cross_entropy(const CrossEntropyArgs& args) {
  const auto spread = static_cast<float>(args.smoothing / static_cast<double>(args.classes));
  stream_.launch(cross_entropy_rows, block_a_row(args.rows, args.classes), args, spread,
                 static_cast<float>(1 - args.smoothing), fault());
}

}  // namespace reel::kernels::gpu
