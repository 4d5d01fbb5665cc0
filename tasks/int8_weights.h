#pragma once

#include <reel/tensor/safetensors.h>

namespace reel {

/// A matrix as a model file stores it in int8: levels * scales.
struct Int8Weights {
  ByteTensor levels;  ///< [rows, columns] within ±127
  Tensor scales;      ///< [rows, 1] or [1, columns]
};

/// A table that is read `by_rows` gets a scale for each row. A matrix that is multiplied by gets
/// one for each column, as the kernels give it, so that freezing it later rounds nothing further.
Int8Weights to_int8(const Tensor& matrix, bool by_rows);

/// Throws unless the shapes agree.
Tensor from_int8(const ByteTensor& levels, const Tensor& scales);

}  // namespace reel
