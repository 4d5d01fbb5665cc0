#include <reel/kernels/cases/roofline.h>

#include <cmath>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

Rate fixed(double rate) {
  return Rate([=] { return rate; });
}

void expect_measured(const Rate& rate) {
  EXPECT_GT(rate(), 0);
  EXPECT_TRUE(std::isfinite(rate()));
}

TEST(Roofline, TakesTheSlowerOfArithmeticAndTheLevelThatHoldsTheData) {
  const Roofline roofline{fixed(100), {{"cache", 1000, fixed(50)}, {"memory", 0, fixed(10)}}};
  EXPECT_DOUBLE_EQ(roofline.least_seconds(5000, 1000, 1000), 50);
  EXPECT_DOUBLE_EQ(roofline.least_seconds(100, 2000, 1000), 40);
  EXPECT_DOUBLE_EQ(roofline.least_seconds(100, 1010, 1010), 101);
}

TEST(Roofline, MeasuresARateOnceAndOnlyWhenItIsRead) {
  int measured = 0;
  const Rate rate([&] { return ++measured; });
  EXPECT_EQ(measured, 0);
  EXPECT_EQ(rate() + rate(), 2);
}

TEST(Roofline, ProbesRunOnEveryTarget) {
  for (const std::string& simd : Device::simd_targets()) {
    const Roofline roofline = cpu_roofline({.threads = 2, .simd = simd});
    expect_measured(roofline.peak);
    expect_measured(roofline.levels.front().bandwidth);
    EXPECT_EQ(roofline.level_for(Index{1} << 40).name, "memory");
  }
}

TEST(Roofline, IsMeasuredThroughACardsOwnKernels) {
  const Roofline roofline = kernel_roofline(any_card(), 16);
  expect_measured(roofline.peak);
  for (const MemoryLevel& level : roofline.levels) expect_measured(level.bandwidth);
}

}  // namespace
}  // namespace reel::kernels::cases
