#pragma once

#include <reel/kernels/error.h>

#include <cstddef>
#include <string_view>

// Far above real use. They turn a wrong or damaged file into a quick error. docs/data.md lists
// them.

namespace reel {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;  ///< after gunzip
/// A gzip file may give this many bytes, and this many more for each of its own.
constexpr std::size_t kFreeGzipBytes = std::size_t{32} << 20, kMaxGzipRatio = 200;
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxExampleWords = 10'000;
constexpr std::size_t kMaxTextTokens = 20'000;
constexpr std::size_t kMaxFrameSlots = 64;
constexpr std::size_t kMaxIntents = 10'000;
constexpr std::size_t kMaxLabelBytes = 1'000;
constexpr int kMaxNesting = 100;  ///< trees are copied, written and freed by recursion

constexpr int kMostWidth = 4096, kMostLayers = 16;  ///< of a network

inline void expect_size(int value, int most, std::string_view name) {
  if (value < 1 || value > most) throw Error("{} must be from 1 to {}, not {}", name, most, value);
}

inline void check_token_count(std::size_t tokens) {
  if (tokens > kMaxTextTokens)
    throw Error("the text has {} tokens, and the limit is {}", tokens, kMaxTextTokens);
}

/// A trace keeps every number of every step.
inline void check_trace_length(std::size_t tokens) {
  constexpr std::size_t kMost = 1000;
  if (tokens < 1 || tokens > kMost) {
    throw Error("a text to trace must have from 1 to {} tokens, and this has {}", kMost, tokens);
  }
}

}  // namespace reel
