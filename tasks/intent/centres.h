#pragma once

#include <reel/kernels/types.h>

#include <span>
#include <vector>

namespace reel {

struct LabelledVector {
  std::span<const float> vector;  ///< of length 1
  std::vector<int> intents;
};

/// Where each intent's examples lie among an encoder's vectors.
struct Centres {
  Centres() = default;
  Centres(std::span<const LabelledVector> examples, Index intents);

  /// The greatest cosine with a centre, or -1 if there is none.
  float closeness(std::span<const float> vector) const;
  /// The same for one of the examples, as if it had been left out.
  float closeness_without(const LabelledVector& example) const;

  std::vector<float> sums;  ///< [intents, width] of the examples' vectors
};

}  // namespace reel
