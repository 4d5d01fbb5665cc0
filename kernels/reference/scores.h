#pragma once

#include <algorithm>

#include "host/indices.h"
#include "reference/reference_backend.h"

namespace reel::kernels::reference {

/// log(exp(x[0]) + ... + exp(x[n - 1])), with the largest taken out first so that none overflows.
template <class T>
double log_sum_exp(const T* x, Index n) {
  const double top = *std::max_element(x, x + n);
  if (std::isinf(top)) return top;
  double sum = 0;
  for (Index i = 0; i < n; ++i) sum += exp(x[i] - top);
  return top + log(sum);
}

template <class T>
void ReferenceBackend<T>::softmax(const SoftmaxArgs& args) {
  for (Index row = 0; row < args.rows; ++row) {
    const T* scores = as<T>(args.scores) + row * args.classes;
    T* out = as<T>(args.out) + row * args.classes;
    const double log_total = log_sum_exp(scores, args.classes);
    for (Index j = 0; j < args.classes; ++j) {
      out[j] = static_cast<T>(args.logarithm ? scores[j] - log_total : exp(scores[j] - log_total));
    }
  }
}

template <class T>
void ReferenceBackend<T>::cross_entropy(const CrossEntropyArgs& args) {
  check_labels(args.labels, args.rows, args.classes);
  for (Index row = 0; row < args.rows; ++row) {
    const T* scores = as<T>(args.scores) + row * args.classes;
    T* slopes = as<T>(args.slopes) + row * args.classes;
    const double log_total = log_sum_exp(scores, args.classes);
    double loss = 0;
    std::fill_n(slopes, args.classes, 0);
    for (Index j = 0; j < args.classes && args.labels[row] != kNone; ++j) {
      const double target = args.smoothing / static_cast<double>(args.classes) +
                            (j == args.labels[row] ? 1 - args.smoothing : 0);
      const double log_probability = scores[j] - log_total;
      if (target > 0) loss -= target * log_probability;
      slopes[j] = static_cast<T>(exp(log_probability) - target);
    }
    as<T>(args.losses)[row] = static_cast<T>(loss);
  }
}

}  // namespace reel::kernels::reference
