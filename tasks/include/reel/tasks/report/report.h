#pragma once

// Prose, tables and plots, made once and written as text, as one HTML page or as JSON. All strings
// are plain text, and stay so in each.

#include <reel/layers/trace.h>
#include <reel/tasks/score/scores.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace reel {

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
};

/// Equations or code, with their lines as they stand.
struct Verbatim {
  std::string text;
};

/// A table's cell: text, or a number and how it is shown.
struct Datum {
  Datum(std::string words) : text(std::move(words)) {}
  Datum(const char* words) : text(words) {}
  /// `format` is fmt's, such as ".3f".
  Datum(double value, std::string_view format)
      : text(fmt::format(fmt::runtime(fmt::format("{{:{}}}", format)), value)), number(value) {}

  std::string text;
  std::optional<double> number;
};

struct Table {
  std::string id;  ///< its name in JSON
  std::vector<std::string> header;
  std::vector<std::vector<Datum>> rows;

  /// Whether the column stands to the right, as it does if its last cell is a number.
  bool holds_numbers(std::size_t column) const {
    return !rows.empty() && rows.back()[column].number;
  }
};

using Point = std::array<double, 2>;

struct Series {
  std::string name;  ///< for the legend, which leaves out a series without one
  std::vector<Point> points;
  bool dots = false;  ///< in place of a line
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::optional<Point> range;  ///< otherwise that of the points
};

/// A point that its axes cannot show, such as a NaN, leaves a gap.
struct LinePlot {
  std::string id, title;
  Axis x, y;
  std::vector<Series> series;
};

struct HeatMap {
  std::string id, title, x_label, y_label;
  std::vector<std::string> columns, rows;
  Grid values;       ///< [rows][columns]
  double limit = 1;  ///< the size of a value at full colour
  bool is_signed = false;
  bool of_counts = false;  ///< whole numbers, of which all but the zeros are written
};

struct Report {
  using Block = std::variant<Heading, Paragraph, Verbatim, Table, LinePlot, HeatMap>;

  void add(Block block) { blocks.push_back(std::move(block)); }
  void say(std::string text) { add(Paragraph{std::move(text)}); }
  /// Keeps a headline number for programs, and hands it back for the prose.
  double figure(std::string name, double value) {
    return figures.emplace_back(Figure{std::move(name), value}).value;
  }

  std::string title;
  std::vector<Block> blocks;
  std::vector<Figure> figures;
};

/// For a terminal. It leaves out the line plots.
std::string to_text(const Report& report);
/// It has no script, and loads nothing.
std::string to_html(const Report& report);

/// Each is a whole SVG file, and can also stand in HTML.
std::string to_svg(const LinePlot& plot);
std::string to_svg(const HeatMap& map);
/// The plots side by side, in rows.
std::string to_svg(std::span<const LinePlot> plots);

}  // namespace reel
