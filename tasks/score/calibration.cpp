#include <reel/tasks/score/calibration.h>

#include <algorithm>
#include <array>

namespace reel {

namespace {

struct Bin {
  double count = 0, foretold = 0, came = 0;
};

std::vector<Bin> bins_of(std::span<const Forecast> probabilities, int count) {
  std::vector<Bin> bins(count);
  for (const auto& [probability, came] : probabilities) {
    Bin& bin = bins[std::clamp(static_cast<int>(probability * count), 0, count - 1)];
    bin = {bin.count + 1, bin.foretold + probability, bin.came + (came ? 1 : 0)};
  }
  return bins;
}

}  // namespace

double calibration_error(std::span<const Forecast> probabilities) {
  double total = 0;
  for (const Bin& bin : bins_of(probabilities, 15)) total += std::abs(bin.foretold - bin.came);
  return total / std::max(1.0, static_cast<double>(probabilities.size()));
}

std::vector<std::array<double, 2>> reliability(std::span<const Forecast> probabilities) {
  std::vector<std::array<double, 2>> points;
  for (const auto& [count, foretold, came] : bins_of(probabilities, 10)) {
    if (count >= 10) points.push_back({foretold / count, came / count});
  }
  return points;
}

double accuracy_of_margins(std::span<const Forecast> margins) {
  const auto is_right = [](const Forecast& margin) { return (margin.value > 0) == margin.came; };
  return static_cast<double>(std::ranges::count_if(margins, is_right)) /
         static_cast<double>(margins.size());
}

std::array<double, 2> wilson_interval(double share, double count) {
  constexpr double kZ = 1.96;
  const double pull = kZ * kZ / count;
  const double centre = (share + pull / 2) / (1 + pull);
  const double reach = kZ * std::sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull);
  return {centre - reach, centre + reach};
}

// Newton's method on the cross-entropy. From zero, where the curvature is greatest, its steps are
// cautious. The targets stop short of 0 and 1, so that a perfect classifier gets a finite scale.
Calibration Calibration::fit(std::span<const Forecast> margins) {
  constexpr int kSteps = 50;
  constexpr double kRidge = 1e-6;  // for margins that are all the same
  const auto came_count = static_cast<double>(std::ranges::count(margins, true, &Forecast::came));
  const double high = (came_count + 1) / (came_count + 2);
  const double low = 1 / (static_cast<double>(margins.size()) - came_count + 2);
  Calibration fit{.scale = 0};
  for (int step = 0; step < kSteps; ++step) {
    std::array<double, 2> slope{};                      // by scale, by shift
    std::array<double, 3> curve = {kRidge, 0, kRidge};  // by scale twice, by both, by shift twice
    for (const auto& [margin, came] : margins) {
      const double p = probability_of(fit.log_odds(margin));
      const double error = p - (came ? high : low);
      slope = {slope[0] + error * margin, slope[1] + error};
      const double weight = p * (1 - p);
      curve = {curve[0] + weight * margin * margin, curve[1] + weight * margin, curve[2] + weight};
    }
    const double determinant = curve[0] * curve[2] - curve[1] * curve[1];
    fit.scale -= (curve[2] * slope[0] - curve[1] * slope[1]) / determinant;
    fit.shift -= (curve[0] * slope[1] - curve[1] * slope[0]) / determinant;
  }
  return fit;
}

}  // namespace reel
