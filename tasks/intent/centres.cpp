#include "intent/centres.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reel {

Centres::Centres(std::span<const LabelledVector> examples, Index intents) {
  for (const auto& [vector, own] : examples) {
    sums.resize(intents * vector.size());
    for (const int intent : own) {
      const auto sum = std::span(sums).subspan(intent * vector.size(), vector.size());
      std::ranges::transform(sum, vector, sum.begin(), std::plus());
    }
  }
}

float Centres::closeness(std::span<const float> vector) const {
  return closeness_without({vector});
}

float Centres::closeness_without(const LabelledVector& example) const {
  const auto dot = [](std::span<const float> a, std::span<const float> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
  };
  const std::size_t width = example.vector.size();
  float best = -1;
  for (std::size_t first = 0; first < sums.size(); first += width) {
    const auto sum = std::span(sums).subspan(first, width);
    float along = dot(sum, example.vector);
    float square = dot(sum, sum);
    if (std::ranges::contains(example.intents, static_cast<int>(first / width))) {
      square += 1 - 2 * along;
      along -= 1;
    }
    if (square > 0.1) best = std::max(best, along / std::sqrt(square));
  }
  return best;
}

}  // namespace reel
