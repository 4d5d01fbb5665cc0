#include <reel/kernels/cases/batch.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

constexpr Index kCount = 1 << 16;
/// Five standard errors of a mean of kCount terms, each with a variance of 1.
constexpr double kError = 5.0 / 256;

Values draw(Workspace& work, const RandomKey& key, Distribution distribution, double centre = 0,
            double spread = 1) {
  Real* out = work.blank(kCount);
  work.backend().random({key, distribution, centre, spread, kCount, out});
  return work.read(out);
}

double moment(const Values& values, double centre, double spread, int power) {
  double sum = 0;
  for (const double value : values) sum += std::pow((value - centre) / spread, power);
  return sum / kCount;
}

double mean_product(const Values& a, const Values& b, Index lag = 0) {
  double sum = 0;
  for (Index i = 0; i < kCount; ++i) sum += a[i] * b[(i + lag) % kCount];
  return sum / kCount;
}

TEST(Random, HasTheMomentsOfItsDistribution) {
  Workspace work(Device::cpu());
  const RandomKey key{1, work.ints({0}), 0};
  const Values uniform = draw(work, key, Distribution::uniform, 3, 2);
  EXPECT_GE(std::ranges::min(uniform), 1);
  EXPECT_LE(std::ranges::max(uniform), 5);
  EXPECT_NEAR(moment(uniform, 3, 2, 1), 0, kError * 0.6);
  EXPECT_NEAR(moment(uniform, 3, 2, 2), 1.0 / 3, kError * 0.3);
  const Values normal = draw(work, key, Distribution::normal, 3, 2);
  EXPECT_NEAR(moment(normal, 3, 2, 1), 0, kError);
  EXPECT_NEAR(moment(normal, 3, 2, 2), 1, kError * std::sqrt(2));
  EXPECT_NEAR(moment(normal, 3, 2, 3), 0, kError * std::sqrt(15));
  EXPECT_NEAR(moment(normal, 3, 2, 4), 3, kError * std::sqrt(96));
}

TEST(Random, DependsOnEachPartOfTheKeyAndNothingElse) {
  Workspace work(Device::cpu());
  const int* step = work.ints({5});
  const Values first = draw(work, {1, step, 0}, Distribution::normal);
  EXPECT_NEAR(mean_product(first, first, 1), 0, kError);
  for (const RandomKey& key : {RandomKey{2, step, 0}, RandomKey{1 + (1ULL << 32), step, 0},
                               RandomKey{1, work.ints({6}), 0}, RandomKey{1, step, 1}}) {
    const Values other = draw(work, key, Distribution::normal);
    for (const Index lag : {Index{0}, Index{1}, kCount - 1})
      EXPECT_NEAR(mean_product(first, other, lag), 0, kError);
  }
  Workspace elsewhere(Device::reference(DType::f32));
  EXPECT_EQ(draw(elsewhere, {1, elsewhere.ints({5}), 0}, Distribution::normal), first);
}

/// Dropout of ones.
Values mask(Workspace& work, double rate, Index rows, Index width, const Packing& packing = {},
            int step = 0) {
  Real* out = work.blank(rows * width);
  work.backend().dropout({{1, work.ints({step}), 0},
                          rate,
                          rows,
                          width,
                          work.reals(Values(rows * width, 1)),
                          out,
                          packing.sequence,
                          packing.position});
  return work.read(out);
}

TEST(Dropout, DropsItsRateIndependentlyAndKeepsTheMean) {
  on_every_device([](Workspace& work) {
    for (const double rate : {0.0, 0.1, 0.5, 0.9}) {
      SCOPED_TRACE(rate);
      const Values kept = mask(work, rate, 256, 256);
      EXPECT_NEAR(static_cast<double>(std::ranges::count(kept, 0)) / kCount, rate,
                  kError * std::sqrt(rate * (1 - rate)));
      EXPECT_NEAR(std::ranges::max(kept), 1 / (1 - rate), 1e-6);
      // Neighbouring units, rows and steps: independent masks with a mean of 1 multiply to 1.
      const double error = kError / (1 - rate);
      EXPECT_NEAR(mean_product(kept, kept, 1), 1, error);
      EXPECT_NEAR(mean_product(kept, kept, 256), 1, error);
      EXPECT_NEAR(mean_product(kept, mask(work, rate, 256, 256, {}, 1)), 1, error);
    }
  });
}

TEST(Dropout, DoesNotDependOnPacking) {
  on_every_device([](Workspace& work) {
    constexpr Index kWidth = 67;
    const auto masks_by_sequence = [&](const Batch& batch) {
      const Values all = mask(work, 0.5, batch.rows(), kWidth, batch.pack(work));
      std::map<int, std::vector<Values>> masks;
      auto row = all.begin();
      for (const int seq : batch.sequences()) {
        masks[seq].emplace_back(row, row + kWidth);
        row += kWidth;
      }
      return masks;
    };
    auto first = masks_by_sequence({"", {3, 1, 2}});
    auto second = masks_by_sequence({"", {3, 7, 2, 9}, 4, 2});
    EXPECT_EQ(first[0], second[0]);
    EXPECT_EQ(first[2], second[2]);
    EXPECT_NE(first[0][0], first[0][1]);
    EXPECT_NE(first[0][0], first[2][0]);
  });
}

}  // namespace
}  // namespace reel::kernels::cases
