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

template <class T>
void ReferenceBackend<T>::within_class_forward(const WithinClassArgs& args) {
  check_labels(args.labels, args.rows, args.words);
  for (Index row = 0; row < args.rows; ++row) {
    const int label = args.labels[row];
    args.classes[row] = label == kNone ? kNone : args.class_of[label];
    as<T>(args.losses)[row] = 0;
    if (label == kNone) continue;
    const Index first = args.first_of(label);
    const Index size = args.end_of(label) - first;
    T* slopes = as<T>(args.slopes) + row * args.largest;  // the scores, at first
    for (Index j = 0; j < size; ++j) {
      slopes[j] = as<T>(args.bias)[first + j];
      for (Index k = 0; k < args.width; ++k) {
        slopes[j] +=
            as<T>(args.x)[row * args.width + k] * as<T>(args.weights)[(first + j) * args.width + k];
      }
    }
    const double log_total = log_sum_exp(slopes, size);
    as<T>(args.losses)[row] = static_cast<T>(log_total - slopes[label - first]);
    for (Index j = 0; j < size; ++j) {
      slopes[j] = static_cast<T>(exp(slopes[j] - log_total) - (first + j == label ? 1 : 0));
    }
  }
}

template <class T>
void ReferenceBackend<T>::within_class_backward(const WithinClassArgs& args,
                                                const WithinClassGrads& grads) {
  std::fill_n(as<T>(grads.x), args.rows * args.width, 0);
  for (Index row = 0; row < args.rows; ++row) {
    const int label = args.labels[row];
    if (label == kNone) continue;
    const Index first = args.first_of(label);
    for (Index word = first; word < args.end_of(label); ++word) {
      const T grad =
          as<T>(grads.losses)[row] * as<T>(args.slopes)[row * args.largest + word - first];
      as<T>(grads.bias)[word] += grad;
      if (grads.touched != nullptr) grads.touched[word] = 1;
      for (Index k = 0; k < args.width; ++k) {
        const Index in_x = row * args.width + k;
        const Index in_weights = word * args.width + k;
        as<T>(grads.x)[in_x] += grad * as<T>(args.weights)[in_weights];
        as<T>(grads.weights)[in_weights] += grad * as<T>(args.x)[in_x];
      }
    }
  }
}

}  // namespace reel::kernels::reference
