// softmax, cross_entropy and within_class: a block for each row.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

Grid block_a_row(Index rows, Index classes) { return {rows, block_of(classes / 4)}; }

/// One row's log-probabilities. The whole block must make it.
class LogSoftmax {
 public:
  __device__ LogSoftmax(const float* scores, Index classes) : scores_(scores) {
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
  await_earlier_work();
  const LogSoftmax log_probability(as<float>(args.scores) + blockIdx.x * args.classes,
                                   args.classes);
  float* out = as<float>(args.out) + blockIdx.x * args.classes;
  for (Index j = threadIdx.x; j < args.classes; j += blockDim.x) {
    out[j] = args.logarithm ? log_probability[j] : expf(log_probability[j]);
  }
}

/// Every class's target is `spread`, and the label's is `peak` more.
__global__ void cross_entropy_rows(const CrossEntropyArgs args, float spread, float peak,
                                   Fault* fault) {
  await_earlier_work();
  const Index row = blockIdx.x;
  const int label = args.labels[row];
  const bool counts = !report(label_fault(args.labels, row, args.classes), fault) && label != kNone;
  const LogSoftmax log_probability(as<float>(args.scores) + blockIdx.x * args.classes,
                                   args.classes);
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

/// A warp scores one word at a time.
__global__ void within_class_rows(const WithinClassArgs args, Fault* fault) {
  await_earlier_work();
  const Index row = blockIdx.x;
  const int label = args.labels[row];
  const bool counts = !report(label_fault(args.labels, row, args.words), fault) && label != kNone;
  if (threadIdx.x == 0) {
    args.classes[row] = counts ? args.class_of[label] : kNone;
    if (!counts) as<float>(args.losses)[row] = 0;
  }
  if (!counts) return;
  const Index first = args.first_of(label);
  const Index size = args.end_of(label) - first;
  const float* x = as<float>(args.x) + row * args.width;
  float* slopes = as<float>(args.slopes) + row * args.largest;  // the scores, at first
  for (Index j = warp(); j < size; j += blockDim.x / kWarp) {
    const float* weights = as<float>(args.weights) + (first + j) * args.width;
    float score = 0;
    for (Index k = lane(); k < args.width; k += kWarp) score += x[k] * weights[k];
    score = combine_lanes(score, Sum{}, 1, kWarp);
    if (lane() == 0) slopes[j] = score + as<float>(args.bias)[first + j];
  }
  __syncthreads();
  const LogSoftmax log_probability(slopes, size);
  for (Index j = threadIdx.x; j < size; j += blockDim.x) {
    if (first + j == label) as<float>(args.losses)[row] = -log_probability[j];
    slopes[j] = expf(log_probability[j]) - (first + j == label ? 1.0F : 0.0F);
  }
}

/// A thread for each element of x's gradient. It also pairs each row with its class's first word,
/// or with `words` if it has no class.
__global__ void within_class_inputs(const WithinClassArgs args, const WithinClassGrads grads,
                                    Pairs pairs) {
  await_earlier_work();
  const Index row = thread_index() / args.width;
  const Index column = thread_index() % args.width;
  if (row >= args.rows) return;
  const int own = args.classes[row];
  const Index first = own != kNone ? args.starts[own] : args.words;
  const Index end = own != kNone ? args.starts[own + 1] : args.words;
  float sum = 0;
#pragma unroll 8
  for (Index word = first; word < end; ++word) {
    sum += as<float>(args.slopes)[row * args.largest + word - first] *
           as<float>(args.weights)[word * args.width + column];
  }
  as<float>(grads.x)[thread_index()] = own != kNone ? sum * as<float>(grads.losses)[row] : 0;
  if (column > 0) return;
  pairs.keys[row] = static_cast<unsigned>(first);
  pairs.values[row] = static_cast<int>(row);
}

/// The first of the sorted pairs whose key is at least this.
__device__ int lower_bound(const Pairs& sorted, int count, Index key) {
  int begin = 0;
  for (int end = count; begin < end;) {
    const int middle = (begin + end) / 2;
    if (sorted.keys[middle] < key) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// A warp for each word, which adds up the run of sorted rows that are in its class. A lane takes a
/// few columns at once, and their reads do not wait for each other.
__global__ void within_class_weights(const WithinClassArgs args, const WithinClassGrads grads,
                                     Pairs sorted) {
  constexpr int kColumns = 4;
  await_earlier_work();
  const Index word = thread_index() / kWarp;
  if (word >= args.words) return;
  const Index first = args.first_of(word);
  const int begin = lower_bound(sorted, static_cast<int>(args.rows), first);
  if (begin == args.rows || sorted.keys[begin] != first) return;
  const int end = lower_bound(sorted, static_cast<int>(args.rows), first + 1);
  for (Index column = lane(); column < args.width; column += Index{kColumns} * kWarp) {
    const auto nth = [&](Index c) { return column + c * kWarp; };
    std::array<float, kColumns> weights{};
    float bias = 0;
#pragma unroll 8
    for (int i = begin; i < end; ++i) {
      const Index row = sorted.values[i];
      const float grad =
          as<float>(grads.losses)[row] * as<float>(args.slopes)[row * args.largest + word - first];
      const float* x = as<float>(args.x) + row * args.width;
      for (int c = 0; c < kColumns; ++c) weights[c] += grad * x[std::min(nth(c), args.width - 1)];
      bias += grad;
    }
    for (int c = 0; c < kColumns && nth(c) < args.width; ++c) {
      as<float>(grads.weights)[word * args.width + nth(c)] += weights[c];
    }
    if (column > 0) continue;
    as<float>(grads.bias)[word] += bias;
    if (grads.touched != nullptr) grads.touched[word] = 1;
  }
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

void CudaBackend::within_class_forward(const WithinClassArgs& args) {
  stream_.launch(within_class_rows, {args.rows, block_of(args.largest)}, args, fault());
}

void CudaBackend::within_class_backward(const WithinClassArgs& args,
                                        const WithinClassGrads& grads) {
  if (args.rows == 0) return;
  const int rows = stream_.card().narrow(args.rows);
  const Arena::Frame frame(scratch_);
  const Pairs pairs{scratch_.take<unsigned>(rows), scratch_.take<int>(rows)};
  stream_.launch(within_class_inputs, threads_for(args.rows * args.width), args, grads, pairs);
  stream_.launch(within_class_weights, threads_for(args.words * kWarp), args, grads,
                 sort(pairs, rows, args.words));
}

}  // namespace reel::kernels::gpu
