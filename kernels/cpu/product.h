#pragma once

#include <reel/kernels/arguments.h>

#include "shared/cast.h"

namespace reel::kernels {

/// A matrix whose element (i, j) is at data[i * row + j * column].
struct View {
  const float* data;
  Index row, column = 1;

  View from(Index i, Index j) const { return {data + i * row + j * column, row, column}; }
  View transposed() const { return {data, column, row}; }
};

/// c = a b + addend, for a [m, k] and b [k, n].
struct Product {
  Index m, n, k;
  View a, b;
  float* c;
  Index c_row;
  View addend{nullptr, 0};  ///< nothing, a bias (with a row stride of 0), or c itself
  Frozen frozen{};          ///< a matrix that is packed already, if there is one
  Index first_column = 0;   ///< of that matrix, at which b starts

  Product accumulating() const {
    Product sum = *this;
    sum.addend = {c, c_row};
    return sum;
  }

  /// The product that makes one block of c.
  Product block(Index i, Index rows, Index j, Index columns) const {
    const View part = addend.data != nullptr ? addend.from(i, j) : addend;
    return {rows,  columns, k,      a.from(i, 0),    b.from(0, j), c + i * c_row + j,
            c_row, part,    frozen, first_column + j};
  }
};

inline Product product_of(const GemmArgs& args) {
  const auto view = [](const Matrix& matrix) {
    const View stored{as<float>(matrix.data), matrix.leading};
    return matrix.transposed ? stored.transposed() : stored;
  };
  const View bias{as<float>(args.bias), 0};
  const Product product{args.m, args.n, args.k,       view(args.a), view(args.b), as<float>(args.c),
                        args.n, bias,   args.frozen_b};
  return args.accumulate ? product.accumulating() : product;
}

}  // namespace reel::kernels
