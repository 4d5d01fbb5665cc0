#include "report/markup.h"

#include <fmt/core.h>

#include "text/controls.h"

namespace reel {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : with_controls_replaced(text, "\n\t")) {  // XML cannot write the others
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += c;
    }
  }
  return safe;
}

std::string svg_file(std::string_view id, std::string_view title, double width, double height,
                     std::string_view body) {
  return fmt::format(
      R"(<svg id="{0}" xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{1}" )"
      R"(width="{2:.0f}" height="{3:.0f}" viewBox="0 0 {2:.0f} {3:.0f}" font-family="sans-serif" )"
      R"(font-size="12"><rect width="100%" height="100%" fill="white"/>)"
      "\n{4}</svg>\n",
      escaped(id), escaped(title), width, height, body);
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text,
                     int degrees) {
  const std::string turn =
      degrees == 0 ? "" : fmt::format(R"~( transform="rotate({} {:.0f} {:.0f})")~", degrees, x, y);
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     turn, escaped(text)) +
         '\n';
}

std::string svg_title(std::string_view title) {
  return fmt::format(R"(<text x="8" y="18" font-size="13" font-weight="bold">{}</text>)",
                     escaped(title)) +
         '\n';
}

}  // namespace reel
