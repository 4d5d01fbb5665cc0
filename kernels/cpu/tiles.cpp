// Our tiles sum each element of c in the order of k, however the work is cut up. So their results
// do not depend on the thread count, nor a row on the rows beside it.

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tiles.cpp"
#include <hwy/foreach_target.h>

#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

struct Tile {
  Index n, k;
  View a;
  Panels b;
  float* c;
  Index c_row;
  View addend;
};

/// The heart of it: a [Rows, Vectors * kLanes] tile of c, held in registers for the whole of k.
/// g++ spills the sums unless each loop over them is unrolled.
template <Index Rows, Index Vectors>
HWY_NOINLINE void multiply_tile(const Tile& tile) {
  const Full d;
  const LastLanes last{{(Vectors - 1) * kLanes}, tile.n - (Vectors - 1) * kLanes};
  Vector sums[Rows][Vectors];
  HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
      if (tile.addend.data == nullptr) {
        sums[i][j] = hn::Zero(d);
        continue;
      }
      const float* row = tile.addend.data + i * tile.addend.row;
      sums[i][j] =
          kMasksTails && j == Vectors - 1 ? last.load(row) : hn::LoadU(d, row + j * kLanes);
    }
  }
  const float* a = tile.a.data;
  const float* b = tile.b.data;
  HWY_UNROLL(2) for (Index k = 0; k < tile.k; ++k, a += tile.a.column, b += tile.b.row) {
    HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
      const Vector left = hn::Set(d, a[i * tile.a.row]);
      HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
        const float* right = b + j / kTileVectors * tile.b.panel + j % kTileVectors * kLanes;
        sums[i][j] = hn::MulAdd(left, hn::LoadU(d, right), sums[i][j]);
      }
    }
  }
  float* const c = tile.c;
  const Index c_row = tile.c_row;
  HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
      float* row = c + i * c_row;
      kMasksTails&& j == Vectors - 1 ? last.store(sums[i][j], row)
                                     : hn::StoreU(sums[i][j], d, row + j * kLanes);
    }
  }
}

/// The most rows that leave registers for one vector more than a panel has.
constexpr Index kShorterRows = kTileVectors == 2 ? 4 : 5;

/// A tile of few rows may take several panels, to have enough sums to hide the multipliers'
/// latency.
constexpr Index widest_tile(Index rows) {
  if (rows == 1) return 8;
  if (rows <= 3 && kTileVectors == 2) return 4;
  return rows <= kShorterRows ? kTileVectors + 1 : kTileVectors;
}

/// If one tile cannot cover a strip, each takes whole panels. One panel, if it is wide enough,
/// streams from L2 faster than two do.
constexpr Index tile_width(Index rows, Index n) {
  const Index widest = widest_tile(rows) * kLanes;
  if (n <= widest) return widest;
  return kTileVectors == 2 ? widest / kTileColumns * kTileColumns : kTileColumns;
}

using TileFunction = void (*)(const Tile&);

template <Index Rows>
constexpr auto kTilesOfHeight = []<Index... Less>(std::integer_sequence<Index, Less...>) {
  return std::array<TileFunction, 8>{multiply_tile<Rows, Less + 1>...};
}(std::make_integer_sequence<Index, widest_tile(Rows)>());

constexpr std::array kTiles = {kTilesOfHeight<1>, kTilesOfHeight<2>, kTilesOfHeight<3>,
                               kTilesOfHeight<4>, kTilesOfHeight<5>, kTilesOfHeight<6>};

/// If the tile ends within a vector and there are no masks, it goes through a buffer that does not.
HWY_INLINE void multiply_any_tile(Index rows, const Tile& tile) {
  const TileFunction run = kTiles[rows - 1][divide_up(tile.n, kLanes) - 1];
  if (kMasksTails || tile.n % kLanes == 0) return run(tile);
  constexpr Index kRow = widest_tile(1) * kLanes;
  HWY_ALIGN std::array<float, kTileRows * kRow> buffer;  // NOLINT(*-member-init): written first
  const bool adds = tile.addend.data != nullptr;
  for (Index i = 0; i < rows && adds; ++i) {
    hn::Store(hn::Zero(Full()), Full(), &buffer[i * kRow + tile.n / kLanes * kLanes]);
    copy_row(tile.addend.from(i, 0).data, tile.n, &buffer[i * kRow]);
  }
  run({tile.n,
       tile.k,
       tile.a,
       tile.b,
       buffer.data(),
       kRow,
       {adds ? buffer.data() : nullptr, kRow}});
  for (Index i = 0; i < rows; ++i) copy_row(&buffer[i * kRow], tile.n, tile.c + i * tile.c_row);
}

/// How many of the remaining rows the next tile takes. A tile of one or two rows has too few sums
/// to hide the multipliers' latency, so the last two tiles share what is left.
Index next_rows(Index remaining, Index n) {
  const bool just_over =
      n > kTileColumns && n <= kTileColumns + kLanes;  // a shorter tile covers it
  const Index most = just_over ? kShorterRows : kTileRows;
  if (remaining <= most) return remaining;
  return remaining < 2 * most ? (remaining + 1) / 2 : most;
}

}  // namespace

void multiply_strips(const Product& p, Panels b, bool backwards, Prefetcher* ahead) {
  for (Index i = 0, rows = 0; i < p.m && p.n > 0; i += rows) {
    rows = next_rows(p.m - i, p.n);
    const Index width = tile_width(rows, p.n);
    const Index tiles = p.n <= width ? 1 : divide_up(p.n, width);
    for (Index tile = 0; tile < tiles; ++tile) {
      const Index j = (backwards ? tiles - 1 - tile : tile) * width;
      const View addend = p.addend.data != nullptr ? p.addend.from(i, j) : p.addend;
      if (ahead != nullptr) ahead->step();
      multiply_any_tile(rows, {std::min(width, p.n - j), p.k, p.a.from(i, 0), b.from(0, j),
                               p.c + i * p.c_row + j, p.c_row, addend});
    }
  }
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
