#pragma once

#include <cstddef>
#include <functional>

namespace reel::emulator {

struct Launch {
  unsigned blocks, threads;
  std::size_t shared_bytes = 0;
  unsigned cluster = 1;
  bool starts_early = false;  ///< perhaps before the launch before it has ended
};

/// Runs `kernel` as each thread of each block. Throws if they break a rule of barriers or clusters.
void run_grid(const Launch& launch, bool highest_first, const std::function<void()>& kernel);

}  // namespace reel::emulator
