#pragma once

#include <cstdint>

namespace reel {

/// How many times any thread has called operator new. Link `allocation_counter` to use it.
std::int64_t allocations_so_far();

}  // namespace reel
