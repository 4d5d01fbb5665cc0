#include <gmock/gmock.h>
#include <reel/tasks/json.h>

#include <cmath>

namespace reel {
namespace {

using testing::HasSubstr;

TEST(Report, EveryStringStaysText) {
  const std::string bad = "\"><script>&";
  const Report report{bad,
                      {Heading{bad}, Paragraph{bad}, Verbatim{bad}, Table{bad, {bad}, {{bad}}},
                       LinePlot{bad, bad, {bad}, {bad}, {{bad, {{0, 0}}}}},
                       HeatMap{bad, bad, bad, bad, {bad}, {bad}, {{1}}}}};
  EXPECT_THAT(to_html(report),
              AllOf(HasSubstr("&quot;&gt;&lt;script&gt;&amp;"), Not(HasSubstr("<script"))));
}

TEST(Report, ATableIsAlignedInTextAndExactInJson) {
  const Report report{
      "T", {Table{"t", {"name", "n"}, {{"é", {0.125, ".1f"}}, {"longer", {12, ".0f"}}}}}};
  EXPECT_EQ(to_text(report), "T\n=\n\n  name      n\n  é       0.1\n  longer   12\n");
  EXPECT_THAT(to_json(report), HasSubstr(R"("rows":[["é",0.125],["longer",12.0]])"));
}

TEST(Report, APlotSpansItsPointsAndLeavesGapsForThoseThatItCannotShow) {
  const std::string svg = to_svg(
      LinePlot{.y = {.logarithmic = true},
               .series = {{.points = {{0, 1}, {1, 10}, {2, 0}, {3, std::nan("")}, {4, 100}}}}});
  EXPECT_THAT(svg, HasSubstr(R"(d="M68.0 242.0h0L163.5 137.0M450.0 32.0h0")"));
  EXPECT_THAT(svg, HasSubstr(">100</text>"));
  EXPECT_THAT(to_svg(LinePlot{}), Not(HasSubstr("nan")));
  EXPECT_THAT(to_svg(LinePlot{.series = {{.points = {{1e30, 1e30}}}}}), Not(HasSubstr("nan")));
}

}  // namespace
}  // namespace reel
