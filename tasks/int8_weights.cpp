#include "int8_weights.h"

#include <reel/tensor/math.h>

#include <algorithm>
#include <cmath>

namespace reel {

Int8Weights to_int8(const Tensor& matrix, bool by_rows) {
  constexpr double kMostLevel = 127;
  constexpr double kLeastScale = 1e-30;  // for a line of zeros
  const int along = by_rows ? 1 : 0;
  const Tensor tops = max(maximum(matrix, matrix * -1), along).value.unsqueeze(along);
  Int8Weights rounded{{matrix.shape()}, maximum(tops / kMostLevel, kLeastScale)};
  for (const float level : (matrix / rounded.scales).to_vector<float>()) {
    rounded.levels.values.push_back(static_cast<std::int8_t>(std::lrint(level)));
  }
  return rounded;
}

Tensor from_int8(const ByteTensor& levels, const Tensor& scales) {
  constexpr Index kPiece = 1 << 13;  // stays in the cache
  const Shape& shape = levels.shape;
  if (shape.rank() != 2 || shape.count() == 0 ||
      (scales.shape() != shape.with(0, 1) && scales.shape() != shape.with(1, 1))) {
    throw Error("int8 weights {} cannot have the scales {}", shape.text(), scales.shape().text());
  }
  Context& context = scales.context();
  const Tensor matrix = Tensor::lasting(context, shape);
  const Index step = divide_up(kPiece, shape[1]);
  std::vector<float> values;
  for (Index row = 0; row < shape[0]; row += step) {
    const Scope scope(context);
    const Index end = std::min(shape[0], row + step);
    values.assign(levels.values.begin() + row * shape[1], levels.values.begin() + end * shape[1]);
    const Tensor piece = Tensor::from(context, shape.with(0, end - row), values);
    matrix.slice(0, row, end).assign(piece * scales.broadcast_to(shape).slice(0, row, end));
  }
  return matrix;
}

}  // namespace reel
