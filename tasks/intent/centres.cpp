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

std::vector<float> Centres::cosines(const LabelledVector& text) const {
  const auto dot = [](std::span<const float> a, std::span<const float> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
  };
  const std::size_t width = text.vector.size();
  std::vector<float> all;
  for (std::size_t first = 0; first < sums.size(); first += width) {
    const auto sum = std::span(sums).subspan(first, width);
    float along = dot(sum, text.vector);
    float square = dot(sum, sum);
    if (std::ranges::contains(text.intents, static_cast<int>(first / width))) {
      square += 1 - 2 * along;
      along -= 1;
    }
    all.push_back(square > 0.1 ? along / std::sqrt(square) : -1);
  }
  return all;
}

}  // namespace reel
