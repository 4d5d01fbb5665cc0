#pragma once

#include <utility>

#include "reference/reference_backend.h"

namespace reel::kernels::reference {

#include "shared/update_rules.h"

template <class T>
void ReferenceBackend<T>::grad_norm(const GradNormArgs& args) {
  double squares = 0;
  for (const Trainable& p : args.parameters) {
    for (Index i = 0; i < p.rows * p.width; ++i) {
      const double grad = as<T>(p.grad)[i];
      if (p.touched == nullptr || p.touched[i / p.width] != 0) squares += grad * grad;
    }
  }
  *as<T>(args.norm) = static_cast<T>(sqrt(squares));
}

template <class T>
void ReferenceBackend<T>::update(const UpdateArgs& args) {
  const UpdateScalars<T> scalars(args);
  for (const Trainable& p : args.parameters) {
    for (Index row = 0; row < p.rows; ++row) {
      if (p.touched != nullptr && std::exchange(p.touched[row], 0) == 0) continue;
      for (Index i = row * p.width; i < (row + 1) * p.width; ++i) {
        update_weight(args.rule, scalars, p, i);
      }
    }
  }
}

}  // namespace reel::kernels::reference
