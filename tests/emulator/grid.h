#pragma once

#include <functional>

namespace reel::emulator {

/// Calls `kernel` as each thread of each block. Throws if threads disagree about a barrier.
void run_grid(unsigned blocks, unsigned threads, bool highest_first,
              const std::function<void()>& kernel);

}  // namespace reel::emulator
