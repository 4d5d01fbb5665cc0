#include "train/weight_average.h"

#include <reel/tensor/math.h>

#include <ranges>

namespace reel {

WeightAverage::WeightAverage(const Parameters& parameters, double decay) : decay_(decay) {
  if (decay == 0) return;
  for (const auto& [name, parameter] : parameters) {
    const Tensor& value = parameter.value();
    weights_.push_back({value, value.detach(), value.detach()});
  }
}

void WeightAverage::apply(int epoch) const {
  if (weights_.empty()) return;
  double epochs = 0;  // each counted by its weight
  for (int i = 0; i < epoch; ++i) {
    const double before = std::exchange(epochs, decay_ * epochs + 1);
    if (epochs == before) break;
  }
  for (const auto& [in_use, average, trained] : weights_) {
    trained.assign(in_use);
    // A piece at a time, since an embedding is too large to make temporary copies of.
    constexpr Index kPiece = 1 << 16;
    for (Index at = 0; at < in_use.count(); at += kPiece) {
      const Scope scope(in_use.context());
      const auto piece = [&](const Tensor& all) {
        return all.reshape({all.count()}).slice(0, at, std::min(all.count(), at + kPiece));
      };
      piece(average) += (piece(trained) - piece(average)) / epochs;
    }
    in_use.assign(average);
  }
}

void WeightAverage::undo() const {
  for (const auto& [in_use, average, trained] : weights_) in_use.assign(trained);
}

std::vector<Tensor> WeightAverage::averages() const {
  return {std::from_range, weights_ | std::views::transform(&Weights::average)};
}

}  // namespace reel
