#include <gtest/gtest.h>
#include <reel/tasks/score/calibration.h>
#include <reel/tasks/score/word_errors.h>

#include <random>
#include <vector>

namespace reel {
namespace {

TEST(Calibration, TheErrorIsTheGapWithinEachBin) {
  const std::vector<Forecast> forecasts = {{0.9, true}, {0.9, false}, {0.55, true}, {1, true}};
  EXPECT_NEAR(calibration_error(forecasts), (0.8 + 0.45) / 4, 1e-12);
}

TEST(Calibration, FindsTheCurveThatMadeTheData) {
  std::mt19937 random(1);
  std::vector<Forecast> margins;
  for (int i = 0; i < 20'000; ++i) {
    const double margin = std::normal_distribution(0.0, 20.0)(random);
    margins.push_back(
        {margin, std::bernoulli_distribution(probability_of(0.1 * margin - 1))(random)});
  }
  const Calibration fit = Calibration::fit(margins);
  EXPECT_NEAR(fit.scale, 0.1, 0.005);
  EXPECT_NEAR(fit.shift, -1, 0.06);
}

TEST(Calibration, StaysFiniteForPerfectOrUselessMargins) {
  const Calibration perfect = Calibration::fit(std::vector<Forecast>{{-30, false}, {30, true}});
  EXPECT_NEAR(probability_of(perfect.log_odds(30)), 2.0 / 3, 1e-6);
  const Calibration useless = Calibration::fit(std::vector<Forecast>{{7, false}, {7, true}});
  EXPECT_NEAR(useless.log_odds(7), 0, 1e-6);
}

TEST(Calibration, WilsonsIntervalForNineOfTen) {
  EXPECT_NEAR(wilson_interval(0.9, 10)[0], 0.5958, 1e-4);
  EXPECT_NEAR(wilson_interval(0.9, 10)[1], 0.9821, 1e-4);
}

TEST(WordErrors, AreTheFewestEdits) {
  EXPECT_EQ(word_errors("The  CAT", "the cat").errors, 0);
  EXPECT_EQ(word_errors("a x c e f", "a b c d e").errors, 3);
  EXPECT_EQ(word_errors("a b", "").errors, 2);
  EXPECT_EQ(word_errors("", "a b c d").rate(), 1);
}

}  // namespace
}  // namespace reel
