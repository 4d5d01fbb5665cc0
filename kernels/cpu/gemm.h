// Matrix products for the other CPU kernels; simd.h explains the guard.
#if defined(REEL_CPU_GEMM_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_GEMM_H
#undef REEL_CPU_GEMM_H
#else
#define REEL_CPU_GEMM_H
#endif

#include "cpu/prefetcher.h"
#include "cpu/product.h"
#include "cpu/simd.h"
#include "cpu/team.h"

namespace reel::kernels::HWY_NAMESPACE {

// The tile of c that stays in registers: 12 of AVX2's 16, or 24 of the 32 that AVX-512 and NEON
// have. The scalar target takes the wide tile too, so that every machine tests both.
inline constexpr Index kTileRows = 6;
inline constexpr Index kTileVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 4;
inline constexpr Index kTileColumns = kTileVectors * kLanes;

/// Products are cut between columns at multiples of this, which suits every packed form.
inline constexpr Index kColumnStep = 4 * kLanes;

/// Of a block of b, which stays in L2.
inline constexpr Index kBlockFloats = 65'536;

/// Shares a product among the team's threads.
void multiply(Team& team, const Product& whole);

/// On this thread, with tiles, for a b that is not packed yet. `panels` holds kBlockFloats.
void multiply_alone(const Product& whole, float* panels);

/// The same with no room to pack in: b is packed, or else `reads_in_place`. A loop that multiplies
/// by one matrix again and again should go `backwards` every other time: it then starts on the
/// columns that it ended on, which are still in the cache. `next` is fetched meanwhile.
void multiply_here(const Product& product, bool backwards = false, const Upcoming& next = {});

/// Whether a product with these rows of a can do without packing b [k, n], and is faster so.
bool reads_in_place(Index rows, View b, Index k, Index n);

// tiles.cpp

/// b as tiles read it: in panels of kTileColumns columns, with a stride for rows and one for
/// panels.
struct Panels {
  const float* data;
  Index row, panel;

  /// `j` starts a panel.
  Panels from(Index i, Index j) const {
    return {data + j / kTileColumns * panel + i * row, row, panel};
  }
};

/// Covers c with tiles, a strip of rows at a time. The strip's rows of a stay in L1, and all of b
/// should fit in L2. `ahead` takes a step for each tile.
void multiply_strips(const Product& p, Panels b, bool backwards = false,
                     Prefetcher* ahead = nullptr);

// pack.cpp

/// The floats that a [k, n] matrix takes when it is packed.
inline Index packed_size(Index k, Index n) { return round_up(k * round_up(n, kTileColumns), 16); }

/// Copies b [k, n] into panels [n / kTileColumns, k, kTileColumns], filling the last vector with
/// zeros. That is the order in which the tiles read it.
void pack(View b, Index k, Index n, float* panels);

// dots.cpp

bool suits_dots(const Product& product);
/// `room` holds kBlockFloats.
void multiply_dots(const Product& product, float* room);

// int8.cpp

/// Whether this instruction set multiplies bytes, and a row of this length is short enough.
bool has_int8(Index k);
Index int8_bytes(Index k, Index n);
void pack_int8(View b, Index k, Index n, void* packed);
/// a's rows are contiguous.
void multiply_int8(const Product& product, bool backwards);

}  // namespace reel::kernels::HWY_NAMESPACE

#endif
