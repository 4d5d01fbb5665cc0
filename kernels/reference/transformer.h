#pragma once

#include <algorithm>
#include <vector>

#include "reference/scores.h"

namespace reel::kernels::reference {

template <class T>
void ReferenceBackend<T>::normalize_forward(const NormalizeArgs& args) {
  const auto width = static_cast<double>(args.width);
  for (Index row = 0; row < args.rows; ++row) {
    const Index first = row * args.width;
    const auto input = [&](Index j) -> double {
      return as<T>(args.x)[first + j] +
             (args.residual != nullptr ? as<T>(args.residual)[first + j] : 0);
    };
    double mean = 0;
    double variance = 0;
    for (Index j = 0; j < args.width; ++j) mean += input(j) / width;
    for (Index j = 0; j < args.width; ++j)
      variance += (input(j) - mean) * (input(j) - mean) / width;
    const double scale = 1 / sqrt(variance + args.epsilon);
    for (Index j = 0; j < args.width; ++j) {
      const auto normal = static_cast<T>((input(j) - mean) * scale);
      as<T>(args.y)[first + j] = normal * as<T>(args.gain)[j] + as<T>(args.bias)[j];
      if (args.normal != nullptr) as<T>(args.normal)[first + j] = normal;
    }
    if (args.normal != nullptr) as<T>(args.scales)[row] = static_cast<T>(scale);
  }
}

// A row's mean and size were taken out, so its gradient loses the parts that would change those.
template <class T>
void ReferenceBackend<T>::normalize_backward(const NormalizeArgs& args, const InputGrad& grads) {
  const auto width = static_cast<double>(args.width);
  for (Index row = 0; row < args.rows; ++row) {
    const T* normal = as<T>(args.normal) + row * args.width;
    const auto grad = [&](Index j) {
      return as<T>(grads.y)[row * args.width + j] * as<T>(args.gain)[j];
    };
    double mean = 0;
    double along = 0;
    for (Index j = 0; j < args.width; ++j) {
      mean += grad(j) / width;
      along += grad(j) * normal[j] / width;
    }
    for (Index j = 0; j < args.width; ++j) {
      as<T>(grads.x)[row * args.width + j] =
          static_cast<T>(as<T>(args.scales)[row] * (grad(j) - mean - along * normal[j]));
    }
  }
}

template <class T>
T dot(const T* a, const T* b, Index count) {
  T sum = 0;
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

/// out += factor * x
template <class T>
void add_scaled(T* out, T factor, const T* x, Index count) {
  for (Index i = 0; i < count; ++i) out[i] += factor * x[i];
}

/// Calls `visit(row, other, head, weight)` with the share of each row's attention that goes to each
/// row of its sequence.
template <class T, class F>
void for_each_weight(const AttentionArgs& args, const F& visit) {
  const Packing& packing = args.packing;
  const T* x = as<T>(args.x);
  for (Index row = 0; row < packing.used_rows(); ++row) {
    const int seq = packing.sequence[row];
    std::vector<T> scores(packing.lengths[seq]);
    for (Index head = 0; head < args.heads; ++head) {
      for (Index t = 0; t < std::ssize(scores); ++t) {
        scores[t] = args.scale<T>() * dot(x + args.query(row, head),
                                          x + args.key(packing.row(seq, t), head), args.width);
      }
      const double log_total = log_sum_exp(scores.data(), std::ssize(scores));
      for (Index t = 0; t < std::ssize(scores); ++t) {
        visit(row, packing.row(seq, t), head, static_cast<T>(exp(scores[t] - log_total)));
      }
    }
  }
}

template <class T>
void ReferenceBackend<T>::attention_forward(const AttentionArgs& args) {
  T* y = as<T>(args.y);
  std::fill_n(y, args.packing.rows * args.heads * args.width, 0);
  for_each_weight<T>(args, [&](Index row, Index other, Index head, T weight) {
    add_scaled(y + args.result(row, head), weight, as<T>(args.x) + args.value(other, head),
               args.width);
  });
}

template <class T>
void ReferenceBackend<T>::attention_backward(const AttentionArgs& args, const InputGrad& grads) {
  const T* x = as<T>(args.x);
  T* dx = as<T>(grads.x);
  std::fill_n(dx, args.packing.rows * 3 * args.heads * args.width, 0);
  for_each_weight<T>(args, [&](Index row, Index other, Index head, T weight) {
    const T* dy = as<T>(grads.y) + args.result(row, head);
    // A score gains as far as its value would serve better than the mixture does.
    const T gain = dot(dy, x + args.value(other, head), args.width) -
                   dot(dy, as<T>(args.y) + args.result(row, head), args.width);
    const T slope = args.scale<T>() * weight * gain;
    add_scaled(dx + args.value(other, head), weight, dy, args.width);
    add_scaled(dx + args.query(row, head), slope, x + args.key(other, head), args.width);
    add_scaled(dx + args.key(other, head), slope, x + args.query(row, head), args.width);
  });
}

}  // namespace reel::kernels::reference
