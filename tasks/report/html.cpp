#include <reel/tasks/report/report.h>

#include "report/markup.h"

namespace reel {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { max-width: 980px; margin: 2em auto; padding: 0 1em; font: 16px/1.5 sans-serif; color: #1a1a1a; background: white }
p { max-width: 46em; overflow-wrap: anywhere }
h2 { margin-top: 1.6em }
pre { background: #f5f5f5; padding: .8em 1em; overflow-x: auto }
figure { display: inline-block; max-width: 100%; margin: .4em 10px .4em 0; overflow-x: auto; vertical-align: top }
div { overflow-x: auto; margin: 1em 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25em .9em; border-bottom: 1px solid #ddd; text-align: left }
th { border-color: #777 }
.number { text-align: right }
</style>
)";

std::string element(std::string_view tag, std::string_view text, bool is_number = false) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, is_number ? " class=\"number\"" : "",
                     escaped(text));
}

std::string html_of(const Heading& heading) { return element("h2", heading.text); }
std::string html_of(const Paragraph& paragraph) { return element("p", paragraph.text); }
std::string html_of(const Verbatim& lines) { return element("pre", lines.text); }
std::string html_of(const LinePlot& plot) { return "<figure>" + to_svg(plot) + "</figure>"; }
std::string html_of(const HeatMap& map) { return "<figure>" + to_svg(map) + "</figure>"; }

std::string html_of(const Table& table) {
  std::string html = fmt::format("<div><table id=\"{}\"><tr>", escaped(table.id));
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    html += element("th", table.header[column], table.holds_numbers(column));
  }
  for (const std::vector<Datum>& row : table.rows) {
    html += "</tr><tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      html += element("td", row[column].text, table.holds_numbers(column));
    }
  }
  return html + "</tr></table></div>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html =
      std::string(kHead) + element("title", report.title) + element("h1", report.title);
  for (const Report::Block& block : report.blocks) {
    html += std::visit([](const auto& part) { return html_of(part); }, block);
  }
  return html + "</html>\n";
}

}  // namespace reel
