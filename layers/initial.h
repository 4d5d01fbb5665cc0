#pragma once

#include <reel/autograd/parameter.h>

#include <cmath>

namespace reel {

/// Uniform within 1 / sqrt(fan_in), so that a sum of `fan_in` inputs starts at a moderate size.
inline Parameter initial_weights(Context& context, const Shape& shape, Index fan_in) {
  if (shape.count() == 0)
    throw Error("a layer's sizes must be positive, but give weights {}", shape.text());
  return Parameter::uniform(context, shape, 1 / std::sqrt(static_cast<double>(fan_in)));
}

}  // namespace reel
