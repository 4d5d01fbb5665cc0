#pragma once

// For tests of a property on random inputs.

#include <gtest/gtest.h>
#include <reel/kernels/function_ref.h>
#include <reel/kernels/types.h>

#include <random>
#include <string>

namespace reel {

/// The same seed gives the same throws with any standard library. A copy repeats them.
class Dice {
 public:
  explicit Dice(int seed) : bits_(seed) {}

  /// From `low` to `high`, both included.
  int between(Index low, Index high) {
    return static_cast<int>(low + static_cast<Index>(bits_()) % (high - low + 1));
  }

  bool one_in(int count) { return between(1, count) == 1; }

  auto one_of(const auto& choices) { return choices[between(0, std::ssize(choices) - 1)]; }

 private:
  std::mt19937 bits_;
};

/// Stops at the first seed that fails, and names it. --gtest_random_seed=N starts from that seed.
inline void for_each_seed(int count, FunctionRef<Dice&> test) {
  const int first = GTEST_FLAG_GET(random_seed);
  for (int seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("--gtest_random_seed=" + std::to_string(seed));
    Dice dice(seed);
    EXPECT_NO_THROW(test(dice));
  }
}

}  // namespace reel
