// Vectors and their maths. Highway compiles each file in this folder once for every instruction
// set, each time in another HWY_NAMESPACE, and the guard below lets this header in each time.
#if defined(REEL_CPU_SIMD_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_SIMD_H
#undef REEL_CPU_SIMD_H
#else
#define REEL_CPU_SIMD_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>
#include <reel/kernels/types.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Full = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;
using Vector = hn::Vec<Full>;

inline constexpr Index kLanes = HWY_LANES(float);
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

/// One vector's worth of an array, starting at element `at`. The elements are floats or ints.
template <class D>
struct Lanes {
  using V = hn::Vec<D>;
  using Tag = D;
  Index at;

  template <class T>
  auto load(const T* array) const {
    return hn::LoadU(hn::Rebind<T, D>(), array + at);
  }
  template <class T>
  void store(hn::Vec<hn::Rebind<T, D>> value, T* array) const {
    hn::StoreU(value, hn::Rebind<T, D>(), array + at);
  }
  static V splat(float value) { return hn::Set(D(), value); }
  /// Zero in the lanes that lie past the array's end.
  static V within(V value) { return value; }
};

/// Only AVX-512 promises that the lanes which a mask leaves out cannot fault.
inline constexpr bool kMasksTails = HWY_TARGET == HWY_AVX3;

/// The same for an array's last `count` elements, which do not fill a vector.
struct LastLanes : Lanes<Full> {
  Index count;

  template <class T>
  auto load(const T* array) const {
    const hn::Rebind<T, Full> d;
    return hn::MaskedLoad(hn::FirstN(d, count), d, array + at);
  }
  template <class T>
  void store(hn::Vec<hn::Rebind<T, Full>> value, T* array) const {
    const hn::Rebind<T, Full> d;
    hn::BlendedStore(value, hn::FirstN(d, count), d, array + at);
  }
  V within(V value) const { return hn::IfThenElseZero(hn::FirstN(Full(), count), value); }
};

/// Calls `body` with whole vectors, then with what is left, until `count` elements are covered.
template <class F>
HWY_INLINE HWY_FLATTEN void for_each_vector(Index count, const F& body) {
  Index at = 0;
  for (; at + kLanes <= count; at += kLanes) body(Lanes<Full>{at});
  if constexpr (kMasksTails) {
    if (at < count) body(LastLanes{{at}, count - at});
  } else {
    for (; at < count; ++at) body(Lanes<Single>{at});
  }
}

/// The sum of `term(lanes)` over `count` elements.
template <class F>
HWY_INLINE HWY_FLATTEN float sum_over(Index count, const F& term) {
  Vector sums = hn::Zero(Full());
  float singles = 0;
  for_each_vector(count, [&]<class L>(L lanes) {
    if constexpr (std::is_same_v<typename L::V, Vector>) {
      sums = sums + lanes.within(term(lanes));
    } else {
      singles += hn::GetLane(term(lanes));
    }
  });
  return hn::GetLane(hn::SumOfLanes(Full(), sums)) + singles;
}

/// A copy that is inlined, for rows that are too short to be worth a call.
HWY_INLINE void copy_row(const float* from, Index count, float* to) {
  for_each_vector(count, [=](auto lanes) { lanes.store(lanes.load(from), to); });
}

/// A NaN may be passed over.
HWY_INLINE float largest(const float* x, Index count) {
  Vector tops = hn::Set(Full(), -kInfinity);
  Index at = 0;
  for (; count >= kLanes && at < count; at += kLanes) {  // the last overlaps the one before
    tops = hn::Max(hn::LoadU(Full(), x + std::min(at, count - kLanes)), tops);
  }
  float top = hn::GetLane(hn::MaxOfLanes(Full(), tops));
  for (; at < count; ++at) top = std::max(top, x[at]);
  return top;
}

/// out += factor * x
HWY_INLINE void add_scaled(float* out, float factor, const float* x, Index count) {
  for_each_vector(count, [=](auto lanes) {
    lanes.store(hn::MulAdd(lanes.splat(factor), lanes.load(x), lanes.load(out)), out);
  });
}

/// For each of `width` columns, the maximum over `count` rows and the first row that reaches it.
/// `row(i)` points at row i. A NaN beats every number. `winners` may be null.
template <class F>
HWY_INLINE void first_maximum(Index count, Index width, const F& row, float* out, int* winners) {
  for_each_vector(width, [&]<class L>(L lanes) {
    const hn::RebindToSigned<typename L::Tag> integers;
    auto top = lanes.load(row(0));
    auto winner = hn::Zero(integers);
    for (int i = 1; i < count; ++i) {
      const auto x = lanes.load(row(i));
      const auto wins = hn::AndNot(top >= x, top == top);  // NOLINT(misc-redundant-expression)
      top = hn::IfThenElse(wins, x, top);
      winner = hn::IfThenElse(hn::RebindMask(integers, wins), hn::Set(integers, i), winner);
    }
    lanes.store(top, out);
    if (winners != nullptr) lanes.store(winner, winners);
  });
}

// What the headers in shared/ need. All of it passes a NaN on, so that divergence shows.

template <class V>
HWY_INLINE V constant(double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<float>(value));
}

template <class Mask, class V>
HWY_INLINE V where(Mask condition, V yes, V no) {
  return hn::IfThenElse(condition, yes, no);
}

template <class V>
HWY_INLINE V clamped(V x, double low, double high) {
  const V floor = constant<V>(low);
  const V ceiling = constant<V>(high);
  // Given a NaN, x86's minimum and maximum return their second operand. Others need not.
  constexpr bool kIsX86 =
      HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4;
  if constexpr (kIsX86) return hn::Min(ceiling, hn::Max(floor, x));
  return where(x < floor, floor, where(x > ceiling, ceiling, x));
}

/// e^x = 2 * half_scale * (1 + excess), where half_scale is a power of two.
template <class V>
struct Exponential {
  V half_scale, excess;
};

/// Writes x as n ln 2 + r with |r| <= ln 2 / 2, and sums seven terms of the series for e^r - 1.
template <class V>
HWY_INLINE Exponential<V> split_exponential(V x) {
  const hn::DFromV<V> d;
  const hn::RebindToSigned<decltype(d)> integers;
  // Adding 1.5 * 2^23 rounds to a whole number, which then sits in the mantissa's low bits. With
  // 126 added too, those bits are the exponent field of 2^(n - 1).
  const V rounder = constant<V>(0x1.8p23 + 126);
  const V rounded = hn::MulAdd(x, constant<V>(std::numbers::log2e), rounder);
  const V n = rounded - rounder;
  constexpr double kShortLn2 = 355.0 / 512;  // few bits, so that n times it is exact
  V r = hn::NegMulAdd(n, constant<V>(kShortLn2), x);
  r = hn::NegMulAdd(n, constant<V>(std::numbers::ln2 - kShortLn2), r);

  const V r2 = r * r;
  const V low = hn::MulAdd(r, constant<V>(1.0 / 6), constant<V>(1.0 / 2));
  const V middle = hn::MulAdd(r, constant<V>(1.0 / 120), constant<V>(1.0 / 24));
  const V high = hn::MulAdd(r, constant<V>(1.0 / 5040), constant<V>(1.0 / 720));
  const V excess = hn::MulAdd(hn::MulAdd(hn::MulAdd(high, r2, middle), r2, low), r2, r);
  return {hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(integers, rounded))), excess};
}

/// At the lower bound half_scale is zero, and at the upper the result overflows, as it should.
template <class V>
HWY_INLINE V exp(V x) {
  const auto [half_scale, excess] = split_exponential(clamped(x, -87.4, 89));
  return half_scale * hn::MulAdd(excess, constant<V>(2), constant<V>(2));
}

/// 1 / (1 + e^-x), with both halved.
template <class V>
HWY_INLINE V sigmoid(V x) {
  const auto [half_scale, excess] = split_exponential(clamped(hn::Neg(x), -87.4, 89));
  const V half = constant<V>(0.5);
  return half / hn::MulAdd(half_scale, excess, half_scale + half);
}

/// (e^2x - 1) / (e^2x + 1), arranged so that small values keep their precision.
template <class V>
HWY_INLINE V tanh(V x) {
  const auto [half_scale, excess] = split_exponential(clamped(x + x, -20, 20));
  const V half_above = hn::MulAdd(half_scale, excess, half_scale - constant<V>(0.5));
  return half_above / (half_above + constant<V>(1));
}

/// The chance that a standard normal number is below x. Its tail is exp(-x^2 / 2) times a
/// polynomial in t, which is a least-squares fit that is off by 1e-8 at most.
template <class V>
HWY_INLINE V normal_below(V x) {
  const V one = constant<V>(1);
  const V t = one / hn::MulAdd(hn::Abs(x), constant<V>(0.25), one);
  V series = constant<V>(-0.0906668595);
  constexpr std::array kFactors = {0.336217573,  -0.254316963, 0.265580069,
                                   0.0353903085, 0.108427827,  0.0993680349};
  HWY_UNROLL(8)
  for (const double factor : kFactors) series = hn::MulAdd(series, t, constant<V>(factor));
  const V tail = exp(x * x * constant<V>(-0.5)) * series * t;
  return where(x > constant<V>(0), one - tail, tail);
}

/// Highway's Log is defined for positive finite numbers only.
template <class V>
HWY_INLINE V log(V x) {
  const V zero = constant<V>(0);
  const V beyond = where(x == zero, constant<V>(-kInfinity), hn::Sqrt(x));  // infinity or NaN
  return where(hn::And(x > zero, x < constant<V>(kInfinity)), hn::Log(hn::DFromV<V>(), x), beyond);
}

template <class V>
HWY_INLINE V sqrt(V x) {
  return hn::Sqrt(x);
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
