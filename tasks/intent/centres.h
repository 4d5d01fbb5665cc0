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

  /// The cosine with each centre, or -1 where there is none. For one of the examples, give its
  /// intents too: it is then left out of their centres.
  std::vector<float> cosines(const LabelledVector& text) const;

  std::vector<float> sums;  ///< [intents, width] of the examples' vectors
};

}  // namespace reel
