#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace reel {

/// Sizes, strides and positions. Signed, so that a loop can count down to zero.
using Index = std::ptrdiff_t;

inline constexpr int kMaxRank = 6;

/// An index or label that points at nothing: it gathers zeros and adds no loss.
inline constexpr int kNone = -1;

enum class DType { f32, f64, i32 };

constexpr Index size_of(DType type) { return type == DType::f64 ? 8 : 4; }

constexpr std::string_view name_of(DType type) {
  constexpr std::array<std::string_view, 3> kNames = {"f32", "f64", "i32"};
  return kNames[static_cast<std::size_t>(type)];
}

/// Calls `run` with a value of the C++ type that `type` stands for.
template <class F>
void with_type(DType type, const F& run) {
  switch (type) {
    case DType::f32: return run(float{});
    case DType::f64: return run(double{});
    case DType::i32: return run(int{});
  }
}

/// A device's floating-point element. Never defined, so only a backend can read or step over one.
struct Real;

constexpr Index divide_up(Index n, Index step) { return (n + step - 1) / step; }
constexpr Index round_up(Index n, Index step) { return divide_up(n, step) * step; }

}  // namespace reel
