#include <algorithm>
#include <cmath>

#include "host/indices.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/scores.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

constexpr Index kWorkPerClass = 4;

/// The logarithm of a class's probability is its score - top - log_total.
struct Normaliser {
  float top, log_total;
};

Normaliser write_probabilities(const float* scores, Index classes, float* out) {
  const float top = largest(scores, classes);
  const float total = sum_over(classes, [=](auto lanes) {
    const auto weight = exp(lanes.load(scores) - lanes.splat(top));
    lanes.store(weight, out);
    return weight;
  });
  for_each_vector(classes,
                  [=](auto lanes) { lanes.store(lanes.load(out) * lanes.splat(1 / total), out); });
  return {top, std::log(total)};
}

}  // namespace

void CpuBackend::softmax(const SoftmaxArgs& args) {
  team_.for_each(args.rows, kWorkPerClass * args.classes, [&](Index row) {
    const float* scores = as<float>(args.scores) + row * args.classes;
    float* out = as<float>(args.out) + row * args.classes;
    const Normaliser norm = write_probabilities(scores, args.classes, out);
    if (!args.logarithm) return;
    for_each_vector(args.classes, [=](auto lanes) {
      lanes.store(lanes.load(scores) - lanes.splat(norm.top) - lanes.splat(norm.log_total), out);
    });
  });
}

void CpuBackend::cross_entropy(const CrossEntropyArgs& args) {
  check_labels(args.labels, args.rows, args.classes);
  const auto on_label = static_cast<float>(1 - args.smoothing);
  const auto on_each = static_cast<float>(args.smoothing / static_cast<double>(args.classes));
  team_.for_each(args.rows, kWorkPerClass * args.classes, [&](Index row) {
    const float* scores = as<float>(args.scores) + row * args.classes;
    float* slopes = as<float>(args.slopes) + row * args.classes;
    float& loss = as<float>(args.losses)[row];
    const int label = args.labels[row];
    if (label == kNone) {
      loss = 0;
      std::fill_n(slopes, args.classes, 0.0F);
      return;
    }
    const Normaliser norm = write_probabilities(scores, args.classes, slopes);
    loss = norm.log_total + on_label * (norm.top - scores[label]);
    slopes[label] -= on_label;
    if (on_each == 0) return;
    loss += on_each * sum_over(args.classes, [=](auto lanes) {
              lanes.store(lanes.load(slopes) - lanes.splat(on_each), slopes);
              return lanes.splat(norm.top) - lanes.load(scores);
            });
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
