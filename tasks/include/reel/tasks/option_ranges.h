#pragma once

// The numbers that users may give for an option, whichever front end they come through.

#include <reel/kernels/error.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

namespace reel {

struct WholeRange {
  std::int64_t least, most;

  bool holds(std::int64_t value) const { return value >= least && value <= most; }
  /// Completes "must be".
  std::string what() const { return fmt::format("a whole number from {} to {}", least, most); }
};

struct RealRange {
  const char* description;
  bool (*test)(double);

  bool holds(double value) const { return std::isfinite(value) && test(value); }
  /// Completes "must be".
  std::string what() const { return description; }
};

inline constexpr WholeRange kHiddenRange{1, 4096}, kLayerRange{1, 16}, kEpochRange{1, 1'000'000},
    kBatchRange{1, 65'536}, kBpttRange{0, 1'000'000}, kThreadRange{1, 1024},
    kSeedRange{0, std::numeric_limits<std::int64_t>::max()}, kSampleLengthRange{0, 100'000'000};

inline constexpr RealRange kShareRange{"a number that is at least 0 and below 1",
                                       [](double x) { return x >= 0 && x < 1; }};
inline constexpr RealRange kLearningRateRange{"a number above 0, such as 0.01",
                                              [](double x) { return x > 0; }};
inline constexpr RealRange kTemperatureRange{"a number that is at least 0",
                                             [](double x) { return x >= 0; }};

void expect_within(const auto& range, auto value, std::string_view option) {
  if (!range.holds(value)) throw Error("{} must be {}, not {}", option, range.what(), value);
}

}  // namespace reel
