// normalize and attention.

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/transformer.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// One head of one sequence, whose rows are copied together so that all else is matrix products.
class Head {
 public:
  static Index room(const AttentionArgs& args) {
    const Index steps = args.packing.steps;
    return kBlockFloats + round_up(steps * (5 * args.width + 2 * round_up(steps, kLanes)), 16);
  }

  Head(const AttentionArgs& args, Index seq, Index head, float* room)
      : args_(args),
        seq_(seq),
        length_(args.packing.lengths[seq]),
        stride_(round_up(length_, kLanes)),
        panels_(room),
        free_(room + kBlockFloats),
        at_(args.query(0, head)),
        queries_(gather(as<float>(args.x) + at_, 3)),
        keys_(gather(as<float>(args.x) + args.key(0, head), 3)),
        values_(gather(as<float>(args.x) + args.value(0, head), 3)),
        result_(take(length_ * args.width)),
        weights_(pairs(queries_, keys_)) {
    const auto scale = args.scale<float>();
    for (float* row = weights_; row < weights_ + length_ * stride_; row += stride_) {
      const float top = largest(row, length_);
      std::fill(row + length_, row + stride_, -kInfinity);  // whole vectors are faster
      const float total = sum_over(stride_, [=](auto lanes) {
        const auto weight = exp((lanes.load(row) - lanes.splat(top)) * lanes.splat(scale));
        lanes.store(weight, row);
        return weight;
      });
      for_each_vector(
          stride_, [=](auto lanes) { lanes.store(lanes.load(row) * lanes.splat(1 / total), row); });
    }
  }

  void forward() { mix({weights_, stride_}, values_, as<float>(args_.y) + at_, 1); }

  void backward(const InputGrad& grads) {
    const View dy = gather(as<float>(grads.y) + at_, 1);
    float* slopes = pairs(dy, values_);
    const auto scale = args_.scale<float>();
    for (Index i = 0; i < length_; ++i) {
      const float* weights = weights_ + i * stride_;
      float* row = slopes + i * stride_;
      const float mean =
          sum_over(length_, [=](auto lanes) { return lanes.load(weights) * lanes.load(row); });
      for_each_vector(length_, [=](auto lanes) {
        lanes.store(
            (lanes.load(row) - lanes.splat(mean)) * lanes.load(weights) * lanes.splat(scale), row);
      });
    }
    float* dx = as<float>(grads.x) + at_;
    mix({slopes, stride_}, keys_, dx, 3);
    mix(View{slopes, stride_}.transposed(), queries_, dx + args_.key(0, 0), 3);
    mix(View{weights_, stride_}.transposed(), dy, dx + args_.value(0, 0), 3);
  }

 private:
  float* take(Index count) { return std::exchange(free_, free_ + count); }

  /// Of step t, in an array whose rows have `parts` vectors for each head.
  Index place(Index t, Index parts) const {
    return args_.packing.row(seq_, t) * parts * args_.heads * args_.width;
  }

  View gather(const float* from, Index parts) {
    float* rows = take(length_ * args_.width);
    for (Index t = 0; t < length_; ++t)
      copy_row(from + place(t, parts), args_.width, rows + t * args_.width);
    return {rows, args_.width};
  }

  /// [length, stride] the dot product of each row of a with each of b.
  float* pairs(View a, View b) {
    float* out = take(length_ * stride_);
    multiply_alone({length_, length_, args_.width, a, b.transposed(), out, stride_}, panels_);
    return out;
  }

  /// The sequence's rows of `to` become shares times vectors.
  void mix(View shares, View vectors, float* to, Index parts) {
    multiply_alone({length_, args_.width, length_, shares, vectors, result_, args_.width}, panels_);
    for (Index t = 0; t < length_; ++t)
      copy_row(result_ + t * args_.width, args_.width, to + place(t, parts));
  }

  const AttentionArgs& args_;
  Index seq_, length_, stride_;
  float* panels_;
  float* free_;
  Index at_;  // of this head, within a row
  View queries_, keys_, values_;
  float* result_;
  float* weights_;
};

/// Also clears the spare rows of `out`, which has `parts` vectors for each head.
template <class F>
void for_each_head(Team& team, const AttentionArgs& args, Real* out, Index parts, const F& visit) {
  const Packing& packing = args.packing;
  const Index row = parts * args.heads * args.width;
  std::fill(as<float>(out) + packing.used_rows() * row, as<float>(out) + packing.rows * row, 0.0F);
  const Index threads = team.parts_for(packing.used_rows() * args.heads * args.width * 4);
  const Arena::Frame frame(team.scratch());
  auto* rooms = team.scratch().take<float>(threads * Head::room(args));
  // Taking turns shares out long and short sequences alike.
  team.run(threads, [&](Index thread) {
    for (Index i = thread; i < packing.batch * args.heads; i += threads) {
      Head head(args, i / args.heads, i % args.heads, rooms + thread * Head::room(args));
      visit(head);
    }
  });
}

}  // namespace

void CpuBackend::normalize_forward(const NormalizeArgs& args) {
  const Index width = args.width;
  const auto count = static_cast<float>(width);
  const auto* gain = as<float>(args.gain);
  const auto* bias = as<float>(args.bias);
  team_.for_each(args.rows, 2 * width, [&](Index row) {
    const float* x = as<float>(args.x) + row * width;
    const float* residual =
        args.residual != nullptr ? as<float>(args.residual) + row * width : nullptr;
    float* y = as<float>(args.y) + row * width;
    float* normal = args.normal != nullptr ? as<float>(args.normal) + row * width : y;
    const float mean = sum_over(width,
                                [=](auto lanes) {
                                  const auto sum = residual != nullptr
                                                       ? lanes.load(x) + lanes.load(residual)
                                                       : lanes.load(x);
                                  lanes.store(sum, y);
                                  return sum;
                                }) /
                       count;
    const auto centred = [=](auto lanes) { return lanes.load(y) - lanes.splat(mean); };
    const float squares =
        sum_over(width, [=](auto lanes) { return centred(lanes) * centred(lanes); });
    const float scale = 1 / std::sqrt(squares / count + static_cast<float>(args.epsilon));
    for_each_vector(width, [=](auto lanes) {
      const auto value = centred(lanes) * lanes.splat(scale);
      lanes.store(value, normal);
      lanes.store(hn::MulAdd(value, lanes.load(gain), lanes.load(bias)), y);
    });
    if (args.normal != nullptr) as<float>(args.scales)[row] = scale;
  });
}

void CpuBackend::normalize_backward(const NormalizeArgs& args, const InputGrad& grads) {
  const Index width = args.width;
  const auto count = static_cast<float>(width);
  const auto* gain = as<float>(args.gain);
  team_.for_each(args.rows, 2 * width, [&](Index row) {
    const float* normal = as<float>(args.normal) + row * width;
    const float* dy = as<float>(grads.y) + row * width;
    float* dx = as<float>(grads.x) + row * width;
    const float scale = as<float>(args.scales)[row];
    const auto grad = [=](auto lanes) { return lanes.load(dy) * lanes.load(gain); };
    const float mean = sum_over(width, grad) / count;
    const float along =
        sum_over(width, [=](auto lanes) { return grad(lanes) * lanes.load(normal); }) / count;
    for_each_vector(width, [=](auto lanes) {
      lanes.store((grad(lanes) - lanes.splat(mean) - lanes.splat(along) * lanes.load(normal)) *
                      lanes.splat(scale),
                  dx);
    });
  });
}

void CpuBackend::attention_forward(const AttentionArgs& args) {
  for_each_head(team_, args, args.y, 1, [](Head& head) { head.forward(); });
}

void CpuBackend::attention_backward(const AttentionArgs& args, const InputGrad& grads) {
  for_each_head(team_, args, grads.x, 3, [&](Head& head) { head.backward(grads); });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
