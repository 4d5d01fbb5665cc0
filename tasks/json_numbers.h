#pragma once

#include <cmath>

namespace reel {

/// Six decimals are about all that fp32 has.
inline double rounded(double confidence) { return std::round(confidence * 1e6) / 1e6; }

}  // namespace reel
