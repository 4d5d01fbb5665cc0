#include <reel/layers/schedule.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reel {

double Schedule::factor(double progress) const {
  if (progress < warm_until) return progress / warm_until;
  const double start = std::max(warm_until, decay_from);
  if (decay == Decay::none || progress <= start) return 1;
  const double done = std::min(1.0, (progress - start) / (1 - start));
  const double left =
      decay == Decay::linear ? 1 - done : (1 + std::cos(std::numbers::pi * done)) / 2;
  return floor + (1 - floor) * left;
}

}  // namespace reel
