// normalize, with a warp for each row, and attention, with a warp for each head of each row.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

/// The whole warp must call this.
template <class F>
__device__ float mean_over(Index count, const F& term) {
  float sum = 0;
  for (Index j = lane(); j < count; j += kWarp) sum += term(j);
  return combine_lanes(sum, Sum{}, 1, kWarp) / static_cast<float>(count);
}

__global__ void normalize_rows(const NormalizeArgs args, float epsilon) {
  await_earlier_work();
  const Index row = thread_index() / kWarp;
  if (row >= args.rows) return;
  const Index first = row * args.width;
  const auto input = [&](Index j) {
    return as<float>(args.x)[first + j] +
           (args.residual != nullptr ? as<float>(args.residual)[first + j] : 0);
  };
  const float mean = mean_over(args.width, input);
  const float variance =
      mean_over(args.width, [&](Index j) { return (input(j) - mean) * (input(j) - mean); });
  const float scale = 1 / sqrtf(variance + epsilon);
  for (Index j = lane(); j < args.width; j += kWarp) {
    const float normal = (input(j) - mean) * scale;
    as<float>(args.y)[first + j] = normal * as<float>(args.gain)[j] + as<float>(args.bias)[j];
    if (args.normal != nullptr) as<float>(args.normal)[first + j] = normal;
  }
  if (args.normal != nullptr && lane() == 0) as<float>(args.scales)[row] = scale;
}

__global__ void normalize_grads(const NormalizeArgs args, const InputGrad grads) {
  await_earlier_work();
  const Index row = thread_index() / kWarp;
  if (row >= args.rows) return;
  const float* normal = as<float>(args.normal) + row * args.width;
  const auto grad = [&](Index j) {
    return as<float>(grads.y)[row * args.width + j] * as<float>(args.gain)[j];
  };
  const float mean = mean_over(args.width, grad);
  const float along = mean_over(args.width, [&](Index j) { return grad(j) * normal[j]; });
  for (Index j = lane(); j < args.width; j += kWarp) {
    as<float>(grads.x)[row * args.width + j] =
        as<float>(args.scales)[row] * (grad(j) - mean - along * normal[j]);
  }
}

/// One head's vector, spread over the lanes of a warp.
class Spread {
 public:
  Spread() = default;
  __device__ Spread(const Real* array, Index at, Index width) {
    for (int i = 0; i < kEach; ++i)
      own_[i] = place(i) < width ? as<float>(array)[at + place(i)] : 0;
  }

  __device__ void store(Real* array, Index at, Index width, float factor = 1) const {
    for (int i = 0; i < kEach; ++i) {
      if (place(i) < width) as<float>(array)[at + place(i)] = own_[i] * factor;
    }
  }

  __device__ float dot(const Spread& other) const {
    float sum = 0;
    for (int i = 0; i < kEach; ++i) sum += own_[i] * other.own_[i];
    return combine_lanes(sum, Sum{}, 1, kWarp);
  }

  /// this = kept * this + factor * other
  __device__ void add(float factor, const Spread& other, float kept = 1) {
    for (int i = 0; i < kEach; ++i) own_[i] = kept * own_[i] + factor * other.own_[i];
  }

 private:
  static constexpr int kEach = AttentionArgs::kMostWidth / kWarp;

  __device__ static int place(int i) { return i * kWarp + lane(); }

  float own_[kEach]{};
};

/// This warp's row and head. A spare row has a sequence of no length.
struct Attender {
  const AttentionArgs& args;
  Index row, head;
  int seq = kNone, length = 0;

  __device__ explicit Attender(const AttentionArgs& of)
      : args(of),
        row(thread_index() / kWarp / args.heads),
        head(thread_index() / kWarp % args.heads) {
    if (row >= args.packing.used_rows()) return;
    seq = args.packing.sequence[row];
    length = args.packing.lengths[seq];
  }

  __device__ bool exists() const { return row < args.packing.rows; }
  __device__ Index other(int t) const { return args.packing.row(seq, t); }
  __device__ Spread query(Index of) const { return {args.x, args.query(of, head), args.width}; }
  __device__ Spread key(Index of) const { return {args.x, args.key(of, head), args.width}; }
  __device__ Spread value(Index of) const { return {args.x, args.value(of, head), args.width}; }
  __device__ Spread result(const Real* array, Index of) const {
    return {array, args.result(of, head), args.width};
  }
};

/// A softmax in one pass: whenever a new top score comes, what has been summed shrinks to match.
struct RunningSoftmax {
  float top = -kInfinity, total = 0;
  Spread sum;

  __device__ void add(float score, float factor, const Spread& vector) {
    const float new_top = fmaxf(top, score);
    const float kept = expf(top - new_top);
    const float weight = expf(score - new_top);
    top = new_top;
    total = kept * total + weight;
    sum.add(weight * factor, vector, kept);
  }

  __device__ float inverse() const { return total != 0 ? 1 / total : 0; }
};

__global__ void attend(const AttentionArgs args, float scale) {
  await_earlier_work();
  const Attender at(args);
  if (!at.exists()) return;
  const Spread query = at.query(at.row);
  RunningSoftmax mixture;
  for (int t = 0; t < at.length; ++t)
    mixture.add(scale * query.dot(at.key(at.other(t))), 1, at.value(at.other(t)));
  mixture.sum.store(args.y, args.result(at.row, at.head), args.width, mixture.inverse());
}

/// What the keys' and values' gradients need to know of each query.
struct Attended {
  float log_total;
  float usual;  // dy . y
};

__global__ void find_query_grads(const AttentionArgs args, const InputGrad grads, float scale,
                                 Attended* attended) {
  await_earlier_work();
  const Attender at(args);
  if (!at.exists()) return;
  const Spread query = at.query(at.row);
  const Spread dy = at.result(grads.y, at.row);
  const float usual = dy.dot(at.result(args.y, at.row));
  RunningSoftmax mixture;
  for (int t = 0; t < at.length; ++t) {
    const Spread key = at.key(at.other(t));
    const float score = scale * query.dot(key);
    mixture.add(score, dy.dot(at.value(at.other(t))) - usual, key);
  }
  mixture.sum.store(grads.x, args.query(at.row, at.head), args.width, scale * mixture.inverse());
  if (lane() == 0)
    attended[at.row * args.heads + at.head] = {mixture.top + logf(mixture.total), usual};
}

__global__ void find_key_and_value_grads(const AttentionArgs args, const InputGrad grads,
                                         float scale, const Attended* attended) {
  await_earlier_work();
  const Attender at(args);
  if (!at.exists()) return;
  const Spread key = at.key(at.row);
  const Spread value = at.value(at.row);
  Spread of_key, of_value;
  for (int t = 0; t < at.length; ++t) {
    const Spread query = at.query(at.other(t));
    const Spread dy = at.result(grads.y, at.other(t));
    const Attended other = attended[at.other(t) * args.heads + at.head];
    const float weight = expf(scale * query.dot(key) - other.log_total);
    of_value.add(weight, dy);
    of_key.add(weight * (dy.dot(value) - other.usual), query);
  }
  of_key.store(grads.x, args.key(at.row, at.head), args.width, scale);
  of_value.store(grads.x, args.value(at.row, at.head), args.width);
}

Grid warp_a_head(const AttentionArgs& args) {
  return threads_for(args.packing.rows * args.heads * kWarp);
}

}  // namespace

void CudaBackend::normalize_forward(const NormalizeArgs& args) {
  stream_.launch(normalize_rows, threads_for(args.rows * kWarp), args,
                 static_cast<float>(args.epsilon));
}

void CudaBackend::normalize_backward(const NormalizeArgs& args, const InputGrad& grads) {
  stream_.launch(normalize_grads, threads_for(args.rows * kWarp), args, grads);
}

void CudaBackend::attention_forward(const AttentionArgs& args) {
  stream_.launch(attend, warp_a_head(args), args, args.scale<float>());
}

void CudaBackend::attention_backward(const AttentionArgs& args, const InputGrad& grads) {
  const Arena::Frame frame(scratch_);
  auto* attended = scratch_.take<Attended>(args.packing.rows * args.heads);
  stream_.launch(find_query_grads, warp_a_head(args), args, grads, args.scale<float>(), attended);
  stream_.launch(find_key_and_value_grads, warp_a_head(args), args, grads, args.scale<float>(),
                 attended);
}

}  // namespace reel::kernels::gpu
