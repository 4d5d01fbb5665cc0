#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

/// Returns how many rows it checked.
int check_small_rows(const Table& rows, const Variant& rung) {
  int checked = 0;
  for (const Case& row : rows) {
    if (row.benchmark || !rung.covers(row)) continue;
    EXPECT_EQ(mismatch(row, run(row, rung.device), expected(row)), "")
        << rung.name << " on " << rung.device.name();
    ++checked;
  }
  return checked;
}

TEST(Ladders, EveryRungAgreesWithTheReferenceOnEveryTarget) {
  const Table rows = table();
  for (const std::string& simd : Device::simd_targets()) {
    for (const Ladder& ladder : ladders(simd)) {
      for (const Variant& rung : ladder.rungs)
        EXPECT_GT(check_small_rows(rows, rung), 0) << rung.name;
    }
  }
}

TEST(Ladders, EveryRungCoversTheRowsThatItIsTimedOn) {
  for (const Ladder& ladder : ladders()) {
    for (const std::string& name : ladder.rows) {
      const Case row = row_named(name);
      EXPECT_TRUE(row.benchmark) << name;
      for (const Variant& rung : ladder.rungs) EXPECT_TRUE(rung.covers(row)) << rung.name;
    }
  }
}

}  // namespace
}  // namespace reel::kernels::cases
