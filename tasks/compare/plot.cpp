#include <fmt/core.h>
#include <reel/tasks/compare/compare.h>

namespace reel {
namespace {

constexpr int kColumns = 4, kPanelWidth = 280, kPanelHeight = 200, kHeading = 36;
constexpr double kLeft = 40, kRight = 260, kTop = 38, kBottom = 168;  // of the frame, in a panel

std::string panel(const MethodResult& result) {
  const double low = result.bins.front().margin;
  const double range = result.bins.back().margin - low + 1e-9;
  const auto x = [&](double margin) { return kLeft + (kRight - kLeft) * (margin - low) / range; };
  const auto y = [](double share) { return kBottom - (kBottom - kTop) * share; };
  const auto label = [](double at_x, double at_y, const char* anchor, const std::string& text) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at_x, at_y,
                       anchor, text);
  };

  std::string svg = label(kLeft - 24, 14, "start", result.features) +
                    label(kLeft - 24, 29, "start",
                          fmt::format("{}, {:.1f}% right", result.learner, 100 * result.accuracy));
  for (const double share : {0.0, 0.5, 1.0}) {
    svg += fmt::format(R"(<path d="M{} {}H{}" stroke="#ddd"/>)", kLeft, y(share), kRight) +
           label(kLeft - 6, y(share) + 4, "end", fmt::format("{}", share));
    const double margin = low + share * range;
    svg += label(x(margin), kBottom + 16, "middle", fmt::format("{:.2f}", margin));
  }
  constexpr int kPoints = 60;
  svg += R"(<polyline fill="none" stroke="#c55a11" stroke-width="1.5" points=")";
  for (int i = 0; i <= kPoints; ++i) {
    const double margin = low + range * i / kPoints;
    svg += fmt::format("{:.1f},{:.1f} ", x(margin),
                       y(probability_of(result.calibration.log_odds(margin))));
  }
  svg += R"("/>)";
  for (const auto& [margin, real] : result.bins) {
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="#1f4e79"/>)", x(margin),
                       y(real));
  }
  return svg;
}

}  // namespace

std::string margin_plot(const Comparison& comparison) {
  const Index count = std::ssize(comparison.results);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="11">)"
      R"(<rect width="100%" height="100%" fill="white"/><text x="16" y="20" font-size="14">The share of test sentences that are real (dots) against the margin, )"
      "and the probability as fitted on dev (line)</text>\n",
      kColumns * kPanelWidth, kHeading + divide_up(count, kColumns) * kPanelHeight);
  for (Index i = 0; i < count; ++i) {
    svg += fmt::format("<g transform=\"translate({} {})\">{}</g>\n", i % kColumns * kPanelWidth,
                       kHeading + i / kColumns * kPanelHeight, panel(comparison.results[i]));
  }
  return svg + "</svg>\n";
}

}  // namespace reel
