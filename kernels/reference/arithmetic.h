#pragma once

#include "host/lines.h"
#include "reference/reference_backend.h"

namespace reel::kernels::reference {

#include "shared/map_ops.h"

template <class T>
void ReferenceBackend<T>::map(const MapArgs& args) {
  const Elements& elements = args.elements;
  const T a_constant = constant<T>(elements.a.constant);
  const T b_constant = constant<T>(elements.b.constant);
  with_map_op(args.op, [&](auto op) {
    for (Index line = 0; line < line_count(elements); ++line) {
      const auto out = output_line<T>(elements, line);
      const auto a = input_line(elements, elements.a, &a_constant, line);
      const auto b = input_line(elements, elements.b, &b_constant, line);
      for (Index i = 0; i < line_length(elements); ++i) out[i] = op(a[i], b[i]);
    }
  });
}

template <class T>
void ReferenceBackend<T>::reduce(const ReduceArgs& args) {
  for (Index outer = 0; outer < args.outer; ++outer) {
    for (Index inner = 0; inner < args.inner; ++inner) {
      const Strided<const T> x{as<T>(args.x) + outer * args.count * args.inner + inner, args.inner};
      const Index at = outer * args.inner + inner;
      double sum = 0;
      int winner = 0;
      for (int i = 0; i < args.count; ++i) {
        sum += x[i];
        if (!std::isnan(x[winner]) && !(x[i] <= x[winner])) winner = i;  // a NaN wins
      }
      as<T>(args.out)[at] = args.op == ReduceOp::sum ? static_cast<T>(sum) : x[winner];
      if (args.winners != nullptr) args.winners[at] = winner;
    }
  }
}

template <class T>
void ReferenceBackend<T>::gemm(const GemmArgs& args) {
  const auto at = [](const Matrix& matrix, Index row, Index column) {
    if (matrix.transposed) std::swap(row, column);
    return as<T>(matrix.data)[row * matrix.leading + column];
  };
  for (Index i = 0; i < args.m; ++i) {
    T* c = as<T>(args.c) + i * args.n;
    for (Index j = 0; j < args.n && !args.accumulate; ++j) {
      c[j] = args.bias != nullptr ? as<T>(args.bias)[j] : 0;
    }
    for (Index k = 0; k < args.k; ++k) {
      for (Index j = 0; j < args.n; ++j) c[j] += at(args.a, i, k) * at(args.b, k, j);
    }
  }
}

}  // namespace reel::kernels::reference
