// Each lesson must show what it says, with other seeds than the book's.

#include <gmock/gmock.h>
#include <reel/tasks/learn/lessons.h>

#include <map>

namespace reel {
namespace {

std::map<std::string, double> figures_of(const Report& report) {
  std::map<std::string, double> figures;
  for (const auto& [name, value] : report.figures) figures[name] = value;
  return figures;
}

template <class T>
const T& part_of(const Report& report, std::string_view id) {
  for (const Report::Block& block : report.blocks) {
    if (const T* part = std::get_if<T>(&block); part != nullptr && part->id == id) return *part;
  }
  throw Error("the report has no {}", id);
}

TEST(Lessons, TheRnnLearnsHello) {
  for (std::uint64_t seed = 2; seed < 12; ++seed) {
    EXPECT_EQ(figures_of(hello_lesson({seed})).at("spells_hello"), 1) << seed;
  }
}

TEST(Lessons, TheTermsSumToEveryOtherGradient) {
  for (std::uint64_t seed = 2; seed < 12; ++seed) {
    const Report report = bptt_lesson({seed});
    const auto figures = figures_of(report);
    EXPECT_LT(figures.at("gap_to_tape"), 1e-14);
    EXPECT_LT(figures.at("gap_to_fused"), 1e-14);
    EXPECT_LT(figures.at("gap_to_finite_differences"), 1e-8);
    EXPECT_GT(part_of<Table>(report, "truncation").rows[0][1].number, 1e-4);
  }
}

TEST(Lessons, GradientsVanishAndExplodeAndOnlyTheLstmRemembers) {
  const Report report = vanishing_lesson({.seed = 6});
  const auto& usual = part_of<Table>(report, "usual").rows;
  const auto& large = part_of<Table>(report, "large").rows;
  for (const int rnn : {0, 1}) {
    EXPECT_LT(usual[rnn][3].number, 1e-15);
    EXPECT_GT(large[rnn][4].number, 1e3);
    EXPECT_NEAR(large[rnn][5].number.value_or(0), 1, 1e-5);
  }
  EXPECT_GT(usual[3][3].number, 1e-5);
  EXPECT_EQ(figures_of(report).at("solved_by_lstm"), 5);
  EXPECT_EQ(figures_of(report).at("solved_by_rnn"), 0);
}

TEST(Lessons, TheGatesModelKnowsWhereItIs) {
  for (std::uint64_t seed = 5; seed < 8; ++seed) {
    const Report report = gates_lesson({.seed = seed, .text = "a(b“c)d”e"});
    const Grid& answers = part_of<HeatMap>(report, "answers").values;
    using testing::DoubleNear, testing::Pointwise;
    EXPECT_THAT(answers[0], Pointwise(DoubleNear(0.4), {0, 1, 1, 1, 1, 0, 0, 0, 0})) << seed;
    EXPECT_THAT(answers[1], Pointwise(DoubleNear(0.4), {0, 0, 0, 1, 1, 1, 1, 0, 0})) << seed;
  }
}

TEST(Lessons, EveryShapeIsLearned) {
  const Report report = shapes_lesson({.seed = 2});
  ASSERT_EQ(report.figures.size(), 5);
  for (const auto& [name, accuracy] : report.figures) EXPECT_GT(accuracy, 0.9) << name;
}

TEST(Lessons, TheCheckCatchesBothMistakes) {
  const Report report = gradcheck_lesson({.seed = 2});
  std::vector<std::string> verdicts;
  for (const auto& row : part_of<Table>(report, "checks").rows) verdicts.push_back(row.back().text);
  EXPECT_THAT(verdicts,
              testing::ElementsAre("passes", "passes", "FAILS", "FAILS", "passes", "FAILS"));
}

}  // namespace
}  // namespace reel
