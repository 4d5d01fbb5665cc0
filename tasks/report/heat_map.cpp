#include <reel/tasks/report/report.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <cmath>

#include "report/markup.h"

namespace reel {
namespace {

constexpr double kTop = 30, kLetterWidth = 7, kLegendWidth = 70, kUsualWidth = 800;
constexpr double kRoomForANumber = 44;
constexpr int kLongestLabel = 24;

std::string shortened(const std::string& label) {
  const std::string_view start = substring(label, 0, kLongestLabel);
  return std::string(start) + (start.size() < label.size() ? "…" : "");
}

double widest(const std::vector<std::string>& labels) {
  std::size_t most = 0;
  for (const std::string& label : labels) most = std::max(most, display_width(shortened(label)));
  return kLetterWidth * static_cast<double>(most);
}

/// `share` is of full colour, from -1 to 1.
std::string patch(double x, double y, double width, double height, double share) {
  return fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}" opacity="{:.2f}"/>)",
                     x, y, width, height, share < 0 ? kOrange : kBlue,
                     std::min(1.0, std::abs(share)));
}

std::string number(double x, double y, double value, const HeatMap& map) {
  if (map.of_counts && value == 0) return "";
  const std::string text =
      svg_text(x, y, "middle", fmt::format("{:.{}f}", value, map.of_counts ? 0 : 2));
  return std::abs(value) > 0.7 * map.limit ? fmt::format(R"(<g fill="white">{}</g>)", text) : text;
}

std::string frame(double x, double y, double width, double height) {
  return fmt::format(R"(<path d="M{} {}h{}v{}H{}z" fill="none" stroke="#999"/>)", x, y, width,
                     height, x);
}

std::string legend(const HeatMap& map, double left) {
  constexpr int kShades = 9;
  constexpr double kSide = 6;
  const double lowest = map.is_signed ? -1 : 0;
  std::string svg;
  for (int i = 0; i < kShades; ++i) {
    svg += patch(left, kTop + i * kSide, 12, kSide, 1 - (1 - lowest) * i / (kShades - 1));
  }
  return svg + frame(left, kTop, 12, kShades * kSide) +
         svg_text(left + 16, kTop + 9, "start", fmt::format("{:g}", map.limit)) +
         svg_text(left + 16, kTop + kShades * kSide, "start",
                  fmt::format("{:g}", lowest * map.limit));
}

}  // namespace

std::string to_svg(const HeatMap& map) {
  const auto columns = static_cast<double>(map.columns.size());
  const double across = std::clamp(
      std::floor((kUsualWidth - std::max(0.0, widest(map.rows) - 60)) / columns), 13.0, 56.0);
  const bool has_numbers = map.of_counts || (across >= kRoomForANumber && map.rows.size() <= 8);
  const double down = has_numbers ? 22 : 13;
  const double left = 34 + std::max(widest(map.rows), 8 * kLetterWidth);  // so that maps line up
  const double right = left + across * columns;
  const double bottom = kTop + down * static_cast<double>(map.rows.size());
  const bool slanted = widest(map.columns) > across;
  const double below = bottom + (slanted ? 30 + widest(map.columns) * 0.85 : 34);

  std::string body = svg_title(map.title) + legend(map, right + 10) +
                     svg_text((left + right) / 2, below, "middle", map.x_label) +
                     svg_text(16, (kTop + bottom) / 2, "middle", map.y_label, -90);
  double x = left + across / 2;
  for (const std::string& label : map.columns) {
    body += slanted ? svg_text(x + 4, bottom + 10, "end", shortened(label), -60)
                    : svg_text(x, bottom + 15, "middle", label);
    x += across;
  }
  double y = kTop;
  for (std::size_t row = 0; row < map.rows.size(); ++row, y += down) {
    body += svg_text(left - 5, y + down / 2 + 4, "end", shortened(map.rows[row]));
    x = left;
    for (const double value : map.values[row]) {
      body += patch(x, y, across, down, value / map.limit);
      if (has_numbers) body += number(x + across / 2, y + 15, value, map);
      x += across;
    }
  }
  body += frame(left, kTop, right - left, bottom - kTop);
  const double width =
      std::max(right + kLegendWidth, 16 + 8 * static_cast<double>(display_width(map.title)));
  return svg_file(map.id, map.title, width, std::max(below, kTop + 54) + 10, body);
}

}  // namespace reel
