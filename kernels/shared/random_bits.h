#pragma once

// Counter-based random numbers: a hash of what the number is for, with no state to carry.

#include <reel/kernels/arguments.h>

#include <cstdint>

namespace reel::kernels {

// The finaliser of MurmurHash3: each input bit flips each output bit about half the time.
inline constexpr std::uint32_t kFirstMixer = 0x85ebca6b;
inline constexpr std::uint32_t kSecondMixer = 0xc2b2ae35;
// 2^32 over the golden ratio, which sends neighbouring counters far apart.
inline constexpr std::uint32_t kCounterStride = 0x9e3779b9;

constexpr std::uint32_t random_bits(std::uint32_t key, Index counter) {
  std::uint32_t x = key + (static_cast<std::uint32_t>(counter) + 1) * kCounterStride;
  x = (x ^ (x >> 16)) * kFirstMixer;
  x = (x ^ (x >> 13)) * kSecondMixer;
  return x ^ (x >> 16);
}

constexpr std::uint32_t array_key(const RandomKey& key) {
  const std::uint32_t high = random_bits(0, static_cast<Index>(key.seed >> 32));
  const std::uint32_t seed = random_bits(high, static_cast<std::uint32_t>(key.seed));
  return random_bits(random_bits(seed, *key.step), key.draw);
}

constexpr std::uint32_t row_key(const DropoutArgs& args, Index row) {
  const bool ragged = args.sequence != nullptr;
  const std::uint32_t example = random_bits(array_key(args.key), ragged ? args.sequence[row] : row);
  return random_bits(example, ragged ? args.position[row] : 0);
}

/// A unit is dropped when the top 24 of its bits are below this.
constexpr std::int32_t drop_threshold(double rate) {
  return static_cast<std::int32_t>(rate * (1 << 24));
}

}  // namespace reel::kernels
