#pragma once

#include <cstddef>

// Far above real use. They turn a wrong or damaged file into a quick error. docs/data.md lists
// them.

namespace reel {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;  ///< after gunzip
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxExampleWords = 10'000;

}  // namespace reel
