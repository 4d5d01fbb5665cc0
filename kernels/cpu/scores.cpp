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

/// Calls `visit(row)` for each labelled row. A class's rows come together and on one thread, which
/// keeps its words in the cache and may add to their gradients.
template <class F>
void for_each_row_by_class(Team& team, const WithinClassArgs& args, const F& visit) {
  const Arena::Frame frame(team.scratch());
  auto* sorted = team.scratch().take<std::pair<Index, Index>>(args.rows);  // first word, row
  Index count = 0;
  Index work = 0;
  for (Index row = 0; row < args.rows; ++row) {
    if (args.labels[row] == kNone) continue;
    sorted[count++] = {args.first_of(args.labels[row]), row};
    work += args.end_of(args.labels[row]) - args.first_of(args.labels[row]);
  }
  std::sort(sorted, sorted + count);
  const Index parts = team.parts_for(work * args.width);
  team.run(parts, [&](Index part) {
    Index owner = 0;
    for (Index i = 0, done = 0; i < count; ++i) {
      const auto [first, row] = sorted[i];
      if (i > 0 && first != sorted[i - 1].first) owner = done * parts / work;
      if (owner == part) visit(row);
      done += args.end_of(first) - first;
    }
  });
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

void CpuBackend::within_class_forward(const WithinClassArgs& args) {
  check_labels(args.labels, args.rows, args.words);
  std::fill_n(args.classes, args.rows, kNone);
  std::fill_n(as<float>(args.losses), args.rows, 0.0F);
  for_each_row_by_class(team_, args, [&](Index row) {
    const int label = args.labels[row];
    const Index first = args.first_of(label);
    const Index size = args.end_of(label) - first;
    const float* x = as<float>(args.x) + row * args.width;
    float* slopes = as<float>(args.slopes) + row * args.largest;  // the scores, at first
    for (Index j = 0; j < size; ++j) {
      const float* weights = as<float>(args.weights) + (first + j) * args.width;
      slopes[j] = as<float>(args.bias)[first + j] + sum_over(args.width, [=](auto lanes) {
                    return lanes.load(x) * lanes.load(weights);
                  });
    }
    const float score = slopes[label - first];
    const Normaliser norm = write_probabilities(slopes, size, slopes);
    slopes[label - first] -= 1;
    as<float>(args.losses)[row] = norm.log_total + (norm.top - score);
    args.classes[row] = args.class_of[label];
  });
}

void CpuBackend::within_class_backward(const WithinClassArgs& args, const WithinClassGrads& grads) {
  const Index width = args.width;
  std::fill_n(as<float>(grads.x), args.rows * width, 0.0F);
  for_each_row_by_class(team_, args, [&](Index row) {
    const Index first = args.first_of(args.labels[row]);
    const Index end = args.end_of(first);
    const float* slopes = as<float>(args.slopes) + row * args.largest;
    for (Index word = first; word < end; ++word) {
      const float grad = as<float>(grads.losses)[row] * slopes[word - first];
      as<float>(grads.bias)[word] += grad;
      add_scaled(as<float>(grads.x) + row * width, grad, as<float>(args.weights) + word * width,
                 width);
      add_scaled(as<float>(grads.weights) + word * width, grad, as<float>(args.x) + row * width,
                 width);
    }
    if (grads.touched != nullptr) std::fill(grads.touched + first, grads.touched + end, 1);
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
