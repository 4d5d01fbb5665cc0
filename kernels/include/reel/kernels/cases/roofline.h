#pragma once

// The most that a device can do, measured on it: no kernel computes faster than its peak, or moves
// data faster than the level of memory that holds it.

#include <reel/kernels/device.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace reel::kernels::cases {

/// Operations or bytes a second. It is measured when first read.
class Rate {
 public:
  explicit Rate(std::function<double()> measure) : measure_(std::move(measure)) {}

  double operator()() const {
    if (!value_) value_ = measure_();
    return *value_;
  }

 private:
  std::function<double()> measure_;
  mutable std::optional<double> value_;
};

struct MemoryLevel {
  std::string name;
  Index capacity;  ///< in bytes, for all threads together; the last level's is not used
  Rate bandwidth;
};

struct Roofline {
  Rate peak;
  std::vector<MemoryLevel> levels;  ///< smallest first

  const MemoryLevel& level_for(Index working_set) const;
  /// The least time in which the device could do that much arithmetic and move that much data.
  double least_seconds(Index flops, Index bytes, Index working_set) const;
};

/// From loops of multiply-adds in registers, and of loads and stores.
Roofline cpu_roofline(const CpuOptions& options);

/// From the device's own `gemm` on squares of this side, and its own `copy`.
Roofline kernel_roofline(const Device& device, Index side = 4096);

}  // namespace reel::kernels::cases
