#pragma once

// Counter-based random numbers: a hash of what the number is for, with no state to carry.

#include <reel/kernels/arguments.h>

#include <cmath>
#include <cstdint>
#include <numbers>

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

/// In the open interval (0, 1).
constexpr double unit_interval(std::uint32_t bits) { return (bits + 0.5) * 0x1p-32; }

/// Uniform on (-1, 1), or standard normal by the Box-Muller transform.
constexpr double standard_sample(Distribution distribution, std::uint32_t key, Index i) {
  const std::uint32_t bits = random_bits(key, i);
  if (distribution == Distribution::uniform) return 2 * unit_interval(bits) - 1;
  const double angle = 2 * std::numbers::pi * unit_interval(random_bits(bits, i));
  return std::sqrt(-2 * std::log(unit_interval(bits))) * std::cos(angle);
}

/// `key` is the array's.
constexpr double random_sample(const RandomArgs& args, std::uint32_t key, Index i) {
  return args.centre + args.spread * standard_sample(args.distribution, key, i);
}

constexpr std::uint32_t row_key(const DropoutArgs& args, Index row) {
  const bool ragged = args.sequence != nullptr;
  const Index example = args.key.first_example + (ragged ? args.sequence[row] : row);
  return random_bits(random_bits(array_key(args.key), example), ragged ? args.position[row] : 0);
}

/// A unit is dropped when the top 24 of its bits are below this.
constexpr std::int32_t drop_threshold(double rate) {
  return static_cast<std::int32_t>(rate * (1 << 24));
}

/// `key` is the row's.
constexpr bool is_dropped(double rate, std::uint32_t key, Index unit) {
  return static_cast<std::int32_t>(random_bits(key, unit) >> 8) < drop_threshold(rate);
}

}  // namespace reel::kernels
