// Products in bytes, which move a quarter of the memory and do four multiplications in each lane.
//
// Each column of b becomes whole numbers within ±127, and each row of a whole numbers within ±63,
// each with a scale of its own. The instructions want a unsigned, so 64 is added to it, and 64
// times the column's sum taken away again. With those ranges a sum of two products cannot overflow
// 16 bits, so every instruction set gives the same integers.
//
// Highway 1.0.3 has no such product, so `add_products` names the instructions itself.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/int8.cpp"
#include <hwy/foreach_target.h>

#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

using Ints = hn::RebindToSigned<Full>;
using IntVector = hn::Vec<Ints>;

constexpr bool kMultipliesBytes =
    HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4;
constexpr Index kLongestRow = 8192;
constexpr Index kVectors = kColumnStep / kLanes;
constexpr Index kRows = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr float kMostWeight = 127, kMostInput = 63;
constexpr int kOffset = 64;

/// Adds to each lane of `sums` the products of its four unsigned bytes of a and signed bytes of b.
template <bool Vnni>
HWY_INLINE IntVector add_products(IntVector sums, [[maybe_unused]] IntVector a,
                                  [[maybe_unused]] IntVector b) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (Vnni) {
    // As assembly, since the rest of this file must run without VNNI.
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));  // NOLINT(*-assembler)
    return sums;
  }
  return sums +
         IntVector{_mm512_madd_epi16(_mm512_maddubs_epi16(a.raw, b.raw), _mm512_set1_epi16(1))};
#elif HWY_TARGET == HWY_AVX2
  return sums +
         IntVector{_mm256_madd_epi16(_mm256_maddubs_epi16(a.raw, b.raw), _mm256_set1_epi16(1))};
#elif HWY_TARGET == HWY_SSE4
  return sums + IntVector{_mm_madd_epi16(_mm_maddubs_epi16(a.raw, b.raw), _mm_set1_epi16(1))};
#else
  return sums;  // never reached: has_int8 is false
#endif
}

bool has_vnni() {
#if HWY_TARGET == HWY_AVX3
  return __builtin_cpu_supports("avx512vnni") != 0;
#else
  return false;
#endif
}

/// kColumnStep columns of b. `Byte` is const for reading.
template <class Byte>
struct Panel {
  template <class T>
  using Pointer = std::conditional_t<std::is_const_v<Byte>, const T*, T*>;

  Pointer<float> scales;           // [columns]
  Pointer<std::int32_t> starts;    // [columns] minus kOffset times the column's sum
  Pointer<std::int32_t> quartets;  // [k / 4, columns] four rows' bytes in each

  static Index bytes(Index k) { return (2 + round_up(k, 8) / 4) * kColumnStep * 4; }

  Panel(Byte* packed, Index k, Index j)
      : scales(static_cast<Pointer<float>>(packed) + j / kColumnStep * (bytes(k) / 4)),
        starts(reinterpret_cast<Pointer<std::int32_t>>(scales + kColumnStep)),
        quartets(starts + kColumnStep) {}
};

/// A few rows of a.
struct Strip {
  std::array<float, kRows> scales;
  std::array<std::array<std::uint8_t, kLongestRow + 64>, kRows> bytes;  // rows in different sets

  void round_row(Index i, const float* row, Index k) {
    Vector tops = hn::Zero(Full());
    float top = 0;
    for_each_vector(k, [&]<class L>(L lanes) {
      if constexpr (std::is_same_v<typename L::V, Vector>) {
        tops = hn::Max(tops, hn::Abs(lanes.load(row)));
      } else {
        top = std::max(top, std::abs(row[lanes.at]));
      }
    });
    top = std::max({top, hn::GetLane(hn::MaxOfLanes(Full(), tops)), 1e-30F});
    // Rounding would hide a NaN, so the scale carries it.
    const float zero_or_nan =
        sum_over(k, [=](auto lanes) { return lanes.load(row) * lanes.splat(0); });
    scales[i] = top / kMostInput + zero_or_nan;
    std::uint8_t* out = bytes[i].data();
    std::fill_n(out + k, 8, 0);
    for_each_vector(k, [=]<class L>(L lanes) {
      const hn::Rebind<std::uint8_t, typename L::Tag> narrow;
      const auto whole = hn::NearestInt(
          hn::MulAdd(lanes.load(row), lanes.splat(kMostInput / top), lanes.splat(kOffset)));
      hn::StoreU(hn::DemoteTo(narrow, whole), narrow, out + lanes.at);
    });
  }
};

/// c [Rows, kColumnStep] = the strip times the panel
template <Index Rows, bool Vnni>
HWY_NOINLINE void multiply_tile(const Strip& a, const Panel<const void>& b, Index k, float* c,
                                Index c_row) {
  // A lone row sums even and odd quartets apart, so that one need not wait for the other.
  constexpr Index kWays = Rows == 1 ? 2 : 1;
  const Ints d;
  IntVector sums[Rows * kWays][kVectors];
  HWY_UNROLL(4) for (Index i = 0; i < Rows * kWays; ++i) {
    HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
      sums[i][j] = i < Rows ? hn::LoadU(d, b.starts + j * kLanes) : hn::Zero(d);
    }
  }
  const std::int32_t* right = b.quartets;
  for (Index at = 0; at < k; at += 4 * kWays, right += kColumnStep * kWays) {
    HWY_UNROLL(4) for (Index i = 0; i < Rows * kWays; ++i) {
      const Index way = i / Rows;
      std::int32_t left = 0;
      std::memcpy(&left, &a.bytes[i % Rows][at + 4 * way], sizeof left);
      HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
        sums[i][j] = add_products<Vnni>(sums[i][j], hn::Set(d, left),
                                        hn::LoadU(d, right + way * kColumnStep + j * kLanes));
      }
    }
  }
  HWY_UNROLL(4) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
      const IntVector sum = kWays == 1 ? sums[i][j] : sums[0][j] + sums[kWays - 1][j];
      const Vector scale = hn::Set(Full(), a.scales[i]) * hn::LoadU(Full(), b.scales + j * kLanes);
      hn::StoreU(hn::ConvertTo(Full(), sum) * scale, Full(), c + i * c_row + j * kLanes);
    }
  }
}

template <bool Vnni>
constexpr std::array kTiles = {multiply_tile<1, Vnni>, multiply_tile<2, Vnni>,
                               multiply_tile<std::min<Index>(3, kRows), Vnni>,
                               multiply_tile<kRows, Vnni>};

}  // namespace

bool has_int8(Index k) { return kMultipliesBytes && k <= kLongestRow; }

Index int8_bytes(Index k, Index n) { return divide_up(n, kColumnStep) * Panel<void>::bytes(k); }

void pack_int8(View b, Index k, Index n, void* packed) {
  std::memset(packed, 0, int8_bytes(k, n));
  for (Index j = 0; j < n; j += kColumnStep) {
    const Panel<void> panel(packed, k, j);
    for_each_vector(std::min(kColumnStep, n - j), [&]<class L>(L lanes) {
      const hn::RebindToSigned<typename L::Tag> d;
      const auto row = [&](Index i) { return lanes.load(b.from(i, j).data); };
      auto top = lanes.splat(1e-30F);
      for (Index i = 0; i < k; ++i) top = hn::Max(top, hn::Abs(row(i)));
      const auto levels = lanes.splat(kMostWeight) / top;
      auto sum = hn::Zero(d);
      for (Index i = 0; i < k; ++i) {
        const auto whole = hn::NearestInt(row(i) * levels);
        sum = sum + whole;
        std::int32_t* quartets = panel.quartets + i / 4 * kColumnStep;
        const auto byte =
            hn::ShiftLeftSame(hn::And(whole, hn::Set(d, 0xFF)), static_cast<int>(i % 4 * 8));
        lanes.store(hn::Or(lanes.load(quartets), byte), quartets);
      }
      lanes.store(top / lanes.splat(kMostWeight), panel.scales);
      lanes.store(sum * hn::Set(d, -kOffset), panel.starts);
    });
  }
}

void multiply_int8(const Product& p, bool backwards) {
  const auto& tiles = has_vnni() ? kTiles<true> : kTiles<false>;
  const Index panels = divide_up(p.n, kColumnStep);
  Strip strip;                                            // NOLINT(*-member-init): written first
  HWY_ALIGN std::array<float, kRows * kColumnStep> tile;  // NOLINT(*-member-init)
  for (Index first = 0; first < p.m; first += kRows) {
    const Index rows = std::min(kRows, p.m - first);
    for (Index i = 0; i < rows; ++i) strip.round_row(i, p.a.from(first + i, 0).data, p.k);
    for (Index panel = 0; panel < panels; ++panel) {
      const Index j = (backwards ? panels - 1 - panel : panel) * kColumnStep;
      const Panel<const void> b(p.frozen.packed, p.k, p.first_column + j);
      if (p.addend.data == nullptr && j + kColumnStep <= p.n) {
        tiles[rows - 1](strip, b, p.k, p.c + first * p.c_row + j, p.c_row);
        continue;
      }
      tiles[rows - 1](strip, b, p.k, tile.data(), kColumnStep);
      for (Index i = 0; i < rows; ++i) {
        const float* sums = &tile[i * kColumnStep];
        const float* addend = p.addend.data != nullptr ? p.addend.from(first + i, j).data : nullptr;
        float* c = p.c + (first + i) * p.c_row + j;
        for_each_vector(std::min(kColumnStep, p.n - j), [=](auto lanes) {
          lanes.store(addend != nullptr ? lanes.load(sums) + lanes.load(addend) : lanes.load(sums),
                      c);
        });
      }
    }
  }
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
