// Products with so few rows or columns that a tile would be mostly empty, or packing would cost
// more than multiplying. Each element of c is one dot product, with vectors along k.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dots.cpp"
#include <hwy/foreach_target.h>

#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

constexpr Index kFewLines = 3;

/// Four sums take turns, so that none waits for itself.
HWY_INLINE float dot(const float* x, const float* y, Index count) {
  const Full d;
  Vector sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  Index at = 0;
  for (; at + 4 * kLanes <= count; at += 4 * kLanes) {
    HWY_UNROLL(4) for (Index i = 0; i < 4; ++i) {
      const Lanes<Full> lanes{at + i * kLanes};
      sums[i] = hn::MulAdd(lanes.load(x), lanes.load(y), sums[i]);
    }
  }
  const float sum = hn::GetLane(hn::SumOfLanes(d, (sums[0] + sums[1]) + (sums[2] + sums[3])));
  if (at == count) return sum;
  return sum +
         sum_over(count - at, [=](auto lanes) { return lanes.load(x + at) * lanes.load(y + at); });
}

}  // namespace

bool suits_dots(const Product& p) {
  if (p.a.column != 1 || p.k < 4 * kLanes) return false;
  return p.b.row == 1 ? std::min(p.m, p.n) <= kFewLines
                      : p.n <= kFewLines && p.k * p.n <= kBlockFloats;
}

void multiply_dots(const Product& p, float* room) {
  View b = p.b;
  if (b.row != 1) {
    for (Index j = 0; j < p.n; ++j) {
      for (Index k = 0; k < p.k; ++k) room[j * p.k + k] = *p.b.from(k, j).data;
    }
    b = {room, 1, p.k};
  }
  const auto find = [&](Index i, Index j) {
    const float addend = p.addend.data != nullptr ? *p.addend.from(i, j).data : 0;
    p.c[i * p.c_row + j] = addend + dot(p.a.from(i, 0).data, b.from(0, j).data, p.k);
  };
  // The longer side is read once, and the shorter stays in the cache.
  for (Index line = 0; line < std::max(p.m, p.n); ++line) {
    for (Index other = 0; other < std::min(p.m, p.n); ++other) {
      p.m >= p.n ? find(line, other) : find(other, line);
    }
  }
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
