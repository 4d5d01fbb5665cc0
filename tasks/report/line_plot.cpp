#include <reel/tasks/report/report.h>

#include <algorithm>
#include <cmath>

#include "report/markup.h"

namespace reel {
namespace {

constexpr double kWidth = 470, kLeft = 68, kRight = 450, kTop = 32, kBottom = 242;
constexpr double kLegendTop = kBottom + 56, kLegendRow = 17;
constexpr std::array<std::string_view, 6> kColours = {kBlue,     kOrange,   "#009e73",
                                                      "#cc79a7", "#e69f00", "#555555"};

/// One axis: where a value falls along it, and its ticks.
class Scale {
 public:
  /// `coordinate` is 0 for x and 1 for y. The axis runs from pixel `from` to `to`.
  Scale(const LinePlot& plot, int coordinate, double from, double to)
      : axis_(coordinate == 0 ? plot.x : plot.y), from_(from), to_(to) {
    if (axis_.range) {
      for (const double end : *axis_.range) include(end);
    } else {
      for (const Series& series : plot.series) {
        for (const Point& point : series.points) include(point[coordinate]);
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    if (high_ - low_ <= kSlack * std::abs(low_)) high_ = low_ + std::max(1.0, std::abs(low_));
    // About five ticks, at 1, 2 or 5 times a power of ten.
    const double rough = std::max((high_ - low_) / 6, axis_.logarithmic ? 1.0 : 0.0);
    step_ = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {2.0, 2.5, 2.0}) step_ *= step_ < rough ? factor : 1;
    if (axis_.range) return;
    low_ = step_ * std::floor(low_ / step_ + kSlack);
    high_ = step_ * std::ceil(high_ / step_ - kSlack);
  }

  bool shows(double value) const {
    return warped(value) >= low_ - kSlack * step_ && warped(value) <= high_ + kSlack * step_;
  }
  double pixel(double value) const { return at(warped(value)); }

  /// Calls `visit` with each tick's pixel and label.
  void for_each_tick(FunctionRef<double, const std::string&> visit) const {
    for (auto i = std::lround(std::ceil(low_ / step_ - kSlack));; ++i) {
      const double tick = static_cast<double>(i) * step_;
      if (tick > high_ + kSlack * step_) return;
      visit(at(tick), fmt::format("{:g}", axis_.logarithmic ? std::pow(10, tick) : tick));
    }
  }

 private:
  static constexpr double kSlack = 1e-6;  // of a step, for rounding

  double warped(double value) const { return axis_.logarithmic ? std::log10(value) : value; }
  double at(double place) const { return from_ + (to_ - from_) * (place - low_) / (high_ - low_); }

  void include(double value) {
    if (!std::isfinite(warped(value))) return;
    low_ = std::min(low_, warped(value));
    high_ = std::max(high_, warped(value));
  }

  const Axis& axis_;
  double from_, to_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL, step_ = 1;
};

std::string axes(const LinePlot& plot, const Scale& x, const Scale& y) {
  std::string labels = svg_text((kLeft + kRight) / 2, kBottom + 34, "middle", plot.x.label) +
                       svg_text(16, (kTop + kBottom) / 2, "middle", plot.y.label, -90);
  std::string grid;
  x.for_each_tick([&](double pixel, const std::string& label) {
    grid += fmt::format("M{:.0f} {}V{}", pixel, kTop, kBottom);
    labels += svg_text(pixel, kBottom + 16, "middle", label);
  });
  y.for_each_tick([&](double pixel, const std::string& label) {
    grid += fmt::format("M{} {:.0f}H{}", kLeft, pixel, kRight);
    labels += svg_text(kLeft - 6, pixel + 4, "end", label);
  });
  return fmt::format(
      R"(<path d="{}" stroke="#e4e4e4"/><path d="M{} {}V{}H{}" fill="none" stroke="#777"/>{})",
      grid, kLeft, kTop, kBottom, kRight, labels);
}

/// A dot is a stroke of no length, with round ends.
std::string stroke(std::string_view path, std::string_view colour, bool dots) {
  return fmt::format(
             R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round" stroke-linejoin="round"/>)",
             path, colour, dots ? 6 : 2) +
         '\n';
}

std::string path_of(const Series& series, const Scale& x, const Scale& y) {
  std::string path;
  bool joins = false;
  for (const auto& [across, up] : series.points) {
    const bool shown = x.shows(across) && y.shows(up);
    if (shown) {
      path += fmt::format("{}{:.1f} {:.1f}{}", joins ? 'L' : 'M', x.pixel(across), y.pixel(up),
                          joins ? "" : "h0");
    }
    joins = shown && !series.dots;
  }
  return path;
}

double height_of(const LinePlot& plot) {
  const auto named =
      std::ranges::count_if(plot.series, [](const Series& s) { return !s.name.empty(); });
  return kLegendTop - 10 + kLegendRow * static_cast<double>(divide_up(named, 2));
}

std::string body_of(const LinePlot& plot) {
  const Scale x(plot, 0, kLeft, kRight);
  const Scale y(plot, 1, kBottom, kTop);
  std::string body = svg_title(plot.title) + axes(plot, x, y);
  for (std::size_t i = 0, named = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    const std::string_view colour = kColours[i % kColours.size()];
    body += stroke(path_of(series, x, y), colour, series.dots);
    if (series.name.empty()) continue;
    const std::size_t row = named / 2;
    const double left = named++ % 2 == 0 ? kLeft : (kLeft + kRight) / 2;
    const double top = kLegendTop + kLegendRow * static_cast<double>(row);
    body += stroke(fmt::format("M{} {}h{}", left + 14, top - 4, series.dots ? 0 : -14), colour,
                   series.dots) +
            svg_text(left + 21, top, "start", series.name);
  }
  return body;
}

}  // namespace

std::string to_svg(const LinePlot& plot) {
  return svg_file(plot.id, plot.title, kWidth, height_of(plot), body_of(plot));
}

std::string to_svg(std::span<const LinePlot> plots) {
  constexpr std::size_t kColumns = 3;
  std::string body;
  double top = 0;
  double bottom = 0;
  for (std::size_t i = 0; i < plots.size(); ++i) {
    if (i % kColumns == 0) top = bottom;
    bottom = std::max(bottom, top + height_of(plots[i]));
    body += fmt::format("<g transform=\"translate({} {})\">{}</g>\n",
                        kWidth * static_cast<double>(i % kColumns), top, body_of(plots[i]));
  }
  return svg_file("plots", "plots", kWidth * kColumns, bottom, body);
}

}  // namespace reel
