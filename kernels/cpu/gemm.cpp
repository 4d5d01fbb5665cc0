// Our tiles sum each element of c in the order of k, however the work is cut up. So their results
// do not depend on the thread count, nor a row on the rows beside it.

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "cpu/blas.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/gemm.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

constexpr Index kMaxDepth = 384;        // of a block of k: a tile's rows of a stay in L1
constexpr Index kBlockFloats = 65'536;  // of packed b: it stays in L2
constexpr Index kSmallFloats = 4'096;   // a b of this size stays in L1, packed or not
constexpr Index kGatherDepth = 128;     // of a block of k, when a is transposed
constexpr Index kGatherRows = kTileRows * std::max(Index{1}, kLanes / 2);  // whole vectors too

/// b as tiles read it. Element (i, j) is at data[j / kTileColumns * panel + i * row + j %
/// kTileColumns].
struct Panels {
  const float* data;
  Index row, panel;

  /// `j` starts a panel.
  Panels from(Index i, Index j) const {
    return {data + j / kTileColumns * panel + i * row, row, panel};
  }
};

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
  Vector sums[Rows][Vectors];
  HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
      sums[i][j] = tile.addend.data != nullptr
                       ? hn::LoadU(d, tile.addend.data + i * tile.addend.row + j * kLanes)
                       : hn::Zero(d);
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
      hn::StoreU(sums[i][j], d, c + i * c_row + j * kLanes);
    }
  }
}

/// A tile of one or two rows needs more columns, to have enough sums to keep the multipliers busy.
constexpr Index widest_tile(Index rows) { return rows == 1 ? 8 : (rows <= 3 ? 4 : kTileVectors); }

using TileFunction = void (*)(const Tile&);

template <Index Rows>
constexpr auto kTilesOfHeight = []<Index... Less>(std::integer_sequence<Index, Less...>) {
  return std::array<TileFunction, 8>{multiply_tile<Rows, Less + 1>...};
}(std::make_integer_sequence<Index, widest_tile(Rows)>());

constexpr std::array kTiles = {kTilesOfHeight<1>, kTilesOfHeight<2>, kTilesOfHeight<3>,
                               kTilesOfHeight<4>, kTilesOfHeight<5>, kTilesOfHeight<6>};

/// If the tile ends within a vector, it goes through a buffer that does not.
HWY_INLINE void multiply_any_tile(Index rows, const Tile& tile) {
  const TileFunction run = kTiles[rows - 1][divide_up(tile.n, kLanes) - 1];
  if (tile.n % kLanes == 0) return run(tile);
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
Index next_rows(Index remaining) {
  if (remaining <= kTileRows) return remaining;
  return remaining < 2 * kTileRows ? (remaining + 1) / 2 : kTileRows;
}

/// Covers c with tiles, a strip of rows at a time. The strip's rows of a stay in L1, and all of b
/// should fit in L2.
void multiply_strips(const Product& p, Panels b, bool backwards = false) {
  for (Index i = 0, rows = 0; i < p.m; i += rows) {
    rows = next_rows(p.m - i);
    const Index width = widest_tile(rows) * kLanes;
    const Index tiles = divide_up(p.n, width);
    for (Index tile = 0; tile < tiles; ++tile) {
      const Index j = (backwards ? tiles - 1 - tile : tile) * width;
      const View addend = p.addend.data != nullptr ? p.addend.from(i, j) : p.addend;
      multiply_any_tile(rows, {std::min(width, p.n - j), p.k, p.a.from(i, 0), b.from(0, j),
                               p.c + i * p.c_row + j, p.c_row, addend});
    }
  }
}

/// The columns of a transposed a lie far apart, and would evict each other.
bool gathers_rows(const Product& p) { return p.a.row == 1 && p.a.column > kGatherRows; }

/// Copies a few strips' rows of a transposed a at a time into a buffer.
void multiply_gathering(const Product& p, Panels b) {
  HWY_ALIGN std::array<float, kGatherDepth * kGatherRows> buffer;  // NOLINT(*-member-init)
  for (Index i = 0; i < p.m; i += kGatherRows) {
    Product group = p.block(i, std::min(kGatherRows, p.m - i), 0, p.n);
    for (Index k = 0; k < p.k; ++k)
      copy_row(group.a.from(0, k).data, group.m, &buffer[k * kGatherRows]);
    group.a = {buffer.data(), 1, kGatherRows};
    multiply_strips(group, b);
  }
}

/// Cuts b into blocks that fit L2, and calls `run(product of the block, its first row, its first
/// column)`.
template <class F>
void for_each_block(const Product& whole, Index most_depth, bool backwards, const F& run) {
  const Index layers = std::max(Index{1}, divide_up(whole.k, most_depth));
  const Index depth = std::max(Index{1}, divide_up(whole.k, layers));
  const Index width = std::max(Index{1}, kBlockFloats / depth / kColumnStep) * kColumnStep;
  const Index blocks = divide_up(whole.n, width);
  for (Index block = 0; block < blocks; ++block) {
    const Index j = (backwards ? blocks - 1 - block : block) * width;
    Product p = whole.block(0, whole.m, j, std::min(width, whole.n - j));
    for (Index layer = 0; layer < layers; ++layer, p = p.accumulating()) {
      const Index first = layer * depth;
      p.k = std::min(depth, whole.k - first);
      p.a = whole.a.from(0, first);
      run(p, first, j);
    }
  }
}

/// The whole of one product on this thread. `panels` holds kBlockFloats.
void multiply_alone(const Product& whole, float* panels) {
  if (whole.frozen.packed != nullptr) return multiply_here(whole);
  // All but a last, partial vector may be read in place.
  const Index vectors = whole.n / kLanes * kLanes;
  const Index done = reads_in_place(whole.m, whole.b, whole.k, vectors) ? vectors : 0;
  if (done > 0) multiply_here(whole.block(0, whole.m, 0, done));
  const Product rest = whole.block(0, whole.m, done, whole.n - done);
  const bool gathers = gathers_rows(rest);
  for_each_block(rest, gathers ? kGatherDepth : kMaxDepth, false,
                 [&](const Product& p, Index first, Index j) {
                   pack(rest.b.from(first, j), p.k, p.n, panels);
                   const Panels b{panels, kTileColumns, p.k * kTileColumns};
                   gathers ? multiply_gathering(p, b) : multiply_strips(p, b);
                 });
}

/// Part `part` of `parts`. Each part packs all the b that it meets, so tall products are cut into
/// rows and wide ones into columns.
Product part_of(const Product& p, Index part, Index parts) {
  if (p.m >= p.n) {
    const Range rows = share_of(p.m, part, parts, kTileRows);
    return p.block(rows.begin, rows.size(), 0, p.n);
  }
  const Range columns = share_of(p.n, part, parts, kColumnStep);
  return p.block(0, p.m, columns.begin, columns.size());
}

/// On AVX2, OpenBLAS draws level with our tiles at about 1024 a side. SSE4, NEON and portable code
/// have no tuned tile. On AVX-512 it is never used: it may be running AVX2 code, at half the speed.
bool suits_blas(const Product& p) {
  constexpr Index kLeastSide = HWY_TARGET == HWY_AVX2 ? 1024 : 32;
  return HWY_TARGET != HWY_AVX3 && p.frozen.packed == nullptr &&
         std::min({p.m, p.n, p.k}) >= kLeastSide;
}

View view_of(const Matrix& matrix) {
  const View stored{as<float>(matrix.data), matrix.leading};
  return matrix.transposed ? stored.transposed() : stored;
}

}  // namespace

bool reads_in_place(Index rows, View b, Index k, Index n) {
  return b.column == 1 && n % kLanes == 0 && (rows <= kTileRows || k * b.row <= kSmallFloats);
}

void multiply_here(const Product& product, bool backwards) {
  if (product.frozen.packed == nullptr) {
    return multiply_strips(product, {product.b.data, product.b.row, kTileColumns}, backwards);
  }
  if (product.frozen.int8 && has_int8(product.k)) return multiply_int8(product, backwards);
  const Panels b = Panels{static_cast<const float*>(product.frozen.packed), kTileColumns,
                          product.k * kTileColumns}
                       .from(0, product.first_column);
  if (product.m <= kTileRows) return multiply_strips(product, b, backwards);
  for_each_block(product, kMaxDepth, backwards, [&](const Product& p, Index first, Index j) {
    multiply_strips(p, b.from(first, j), backwards);
  });
}

void multiply(Team& team, std::span<const Product> products) {
  const Index count = std::ssize(products);
  Index work = 0;
  for (const Product& p : products) work += p.m * p.n * p.k / 16;
  const Index threads = team.parts_for(work);
  const Index cuts = threads % count == 0 ? threads / count : threads;
  const Arena::Frame frame(team.scratch());
  auto* panels = team.scratch().take<float>(threads * kBlockFloats);
  team.run(threads, [&](Index thread) {
    for (Index part = thread; part < count * cuts; part += threads) {
      const Product& whole = products[part / cuts];
      const Product p = part_of(whole, part % cuts, cuts);
      if (p.m == 0 || p.n == 0) continue;
      suits_blas(whole) ? blas_multiply(p) : multiply_alone(p, panels + thread * kBlockFloats);
    }
  });
}

void CpuBackend::gemm(const GemmArgs& args) {
  const Product product{args.m,          args.n,
                        args.k,          view_of(args.a),
                        view_of(args.b), as<float>(args.c),
                        args.n,          {as<float>(args.bias), 0},
                        args.frozen_b};
  multiply(team_, std::array{args.accumulate ? product.accumulating() : product});
}

Index CpuBackend::frozen_bytes(const FreezeArgs& args) const {
  if (args.int8 && has_int8(args.k)) return int8_bytes(args.k, args.n);
  return packed_size(args.k, args.n) * Index{sizeof(float)};
}

void CpuBackend::freeze(const FreezeArgs& args) {
  const View weights{as<float>(args.weights), args.n};
  if (args.int8 && has_int8(args.k)) return pack_int8(weights, args.k, args.n, args.packed);
  pack(weights, args.k, args.n, static_cast<float*>(args.packed));
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
