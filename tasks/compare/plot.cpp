#include <reel/tasks/compare/compare.h>
#include <reel/tasks/report/report.h>

#include <algorithm>

namespace reel {
namespace {

LinePlot plot_of(const MethodResult& result) {
  constexpr int kPoints = 60;
  const double low = result.bins.front().margin;
  const double range = result.bins.back().margin - low;
  Series seen{.name = "of test sentences", .dots = true};
  for (const auto& [margin, real] : result.bins) seen.points.push_back({margin, real});
  Series fitted{.name = "as fitted on dev"};
  for (int i = 0; i <= kPoints; ++i) {
    const double margin = low + range * i / kPoints;
    fitted.points.push_back({margin, probability_of(result.calibration.log_odds(margin))});
  }
  return {.title = result.features,
          .x = {fmt::format("margin ({}, {:.1f}% right)", result.learner, 100 * result.accuracy)},
          .y = {.label = "share that is real", .range = Point{0, 1}},
          .series = {seen, fitted}};
}

}  // namespace

std::string margin_plot(const Comparison& comparison) {
  std::vector<LinePlot> plots(comparison.results.size());
  std::ranges::transform(comparison.results, plots.begin(), plot_of);
  return to_svg(plots);
}

}  // namespace reel
