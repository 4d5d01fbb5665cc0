#pragma once

#include <string>
#include <string_view>

namespace reel {

// Told apart by people who cannot tell red from green.
inline constexpr std::string_view kBlue = "#0072b2", kOrange = "#d55e00";

/// Text as it must stand in HTML or SVG, between tags or in a quoted attribute.
std::string escaped(std::string_view text);

/// An SVG file around `body`, on white.
std::string svg_file(std::string_view id, std::string_view title, double width, double height,
                     std::string_view body);

/// Text whose `anchor` (start, middle or end) is at (x, y), turned by `degrees` about there.
std::string svg_text(double x, double y, std::string_view anchor, std::string_view text,
                     int degrees = 0);

/// A plot's title, in its top left corner.
std::string svg_title(std::string_view title);

}  // namespace reel
