// Our tiles sum each element of c in the order of k, however the work is cut up. So their results
// do not depend on the thread count, nor a row on the rows beside it.

#include <algorithm>
#include <array>
#include <cstring>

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
constexpr Index kFewRows = 3;           // up to here, packing b costs more than it saves

/// The heart of it: a [Rows, Vectors * kLanes] tile of c, held in registers for the whole of k.
/// b's rows must be contiguous. g++ spills the sums unless each loop over them is unrolled.
template <Index Rows, Index Vectors>
HWY_NOINLINE void multiply_tile(const Product& p) {
  const Full d;
  Vector sums[Rows][Vectors];
  HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
      sums[i][j] = p.addend.data != nullptr
                       ? hn::LoadU(d, p.addend.data + i * p.addend.row + j * kLanes)
                       : hn::Zero(d);
    }
  }
  const float* a = p.a.data;
  const float* b = p.b.data;
  HWY_UNROLL(2) for (Index k = 0; k < p.k; ++k, a += p.a.column, b += p.b.row) {
    HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
      const Vector left = hn::Set(d, a[i * p.a.row]);
      HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
        sums[i][j] = hn::MulAdd(left, hn::LoadU(d, b + j * kLanes), sums[i][j]);
      }
    }
  }
  float* const c = p.c;
  const Index c_row = p.c_row;
  HWY_UNROLL(8) for (Index i = 0; i < Rows; ++i) {
    HWY_UNROLL(8) for (Index j = 0; j < Vectors; ++j) {
      hn::StoreU(sums[i][j], d, c + i * c_row + j * kLanes);
    }
  }
}

using Tile = void (*)(const Product&);

template <Index Vectors>
constexpr std::array<Tile, kTileRows> kTilesOfWidth = {
    multiply_tile<1, Vectors>, multiply_tile<2, Vectors>, multiply_tile<3, Vectors>,
    multiply_tile<4, Vectors>, multiply_tile<5, Vectors>, multiply_tile<6, Vectors>};

constexpr std::array kTiles = {kTilesOfWidth<1>, kTilesOfWidth<2>,
                               kTilesOfWidth<std::min<Index>(3, kTileVectors)>,
                               kTilesOfWidth<kTileVectors>};

/// At most one tile. If it ends within a vector, it goes through a buffer that does not.
HWY_INLINE void multiply_any_tile(const Product& p) {
  const Tile tile = kTiles[divide_up(p.n, kLanes) - 1][p.m - 1];
  if (p.n % kLanes == 0) return tile(p);
  std::array<float, kTileRows * kTileColumns> buffer{};
  for (Index i = 0; i < p.m && p.addend.data != nullptr; ++i) {
    std::copy_n(p.addend.from(i, 0).data, p.n, &buffer[i * kTileColumns]);
  }
  tile(Product{p.m, p.n, p.k, p.a, p.b, buffer.data(), kTileColumns}.accumulating());
  for (Index i = 0; i < p.m; ++i) std::copy_n(&buffer[i * kTileColumns], p.n, p.c + i * p.c_row);
}

/// Reads b where it lies, with tiles wide enough to keep the multipliers busy. Returns how many
/// columns it did: none if the product does not suit, and never a last, partial tile.
Index multiply_few_rows(const Product& p) {
  if (p.m > kFewRows || p.b.column != 1) return 0;
  constexpr std::array<Tile, kFewRows> kWide = {multiply_tile<1, 8>, multiply_tile<2, 4>,
                                                multiply_tile<3, 4>};
  const Index wide = (p.m == 1 ? 8 : 4) * kLanes;
  Index j = 0;
  for (; j + wide <= p.n; j += wide) kWide[p.m - 1](p.block(0, p.m, j, wide));
  while (j + kLanes <= p.n) {
    const Index columns = std::min(kTileColumns, (p.n - j) / kLanes * kLanes);
    multiply_any_tile(p.block(0, p.m, j, columns));
    j += columns;
  }
  return j;
}

/// Copies the first rows of a whole panel whose columns are contiguous, four by four. Returns how
/// many it did.
Index pack_transposed([[maybe_unused]] View b, [[maybe_unused]] Index k,
                      [[maybe_unused]] float* panel) {
  Index row = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::FixedTag<float, 4> d;
  for (; row + 4 <= k; row += 4) {
    for (Index j = 0; j < kTileColumns; j += 4) {
      const auto column = [&](Index i) { return hn::LoadU(d, b.data + (j + i) * b.column + row); };
      const auto top_left = hn::InterleaveLower(d, column(0), column(1));
      const auto top_right = hn::InterleaveLower(d, column(2), column(3));
      const auto bottom_left = hn::InterleaveUpper(d, column(0), column(1));
      const auto bottom_right = hn::InterleaveUpper(d, column(2), column(3));
      float* out = panel + row * kTileColumns + j;
      hn::StoreU(hn::ConcatLowerLower(d, top_right, top_left), d, out);
      hn::StoreU(hn::ConcatUpperUpper(d, top_right, top_left), d, out + kTileColumns);
      hn::StoreU(hn::ConcatLowerLower(d, bottom_right, bottom_left), d, out + 2 * kTileColumns);
      hn::StoreU(hn::ConcatUpperUpper(d, bottom_right, bottom_left), d, out + 3 * kTileColumns);
    }
  }
#endif
  return row;
}

/// Copies b [k, n] into panels [n / kTileColumns, k, kTileColumns], with zeros beyond n.
void pack(View b, Index k, Index n, float* panels) {
  const Index whole = b.column == 1 ? n / kTileColumns * kTileColumns : 0;
  // Eight rows at a time: long runs to read, and whole cache lines to write.
  for (Index first = 0; first < k; first += 8) {
    for (Index j = 0; j < whole; j += kTileColumns) {
      for (Index row = first; row < std::min(k, first + 8); ++row) {
        const float* from = b.data + row * b.row + j;
        float* to = panels + j * k + row * kTileColumns;
        for_each_vector(kTileColumns, [=](auto lanes) { lanes.store(lanes.load(from), to); });
      }
    }
  }
  for (Index j = whole; j < n; j += kTileColumns) {
    const Index columns = std::min(kTileColumns, n - j);
    float* panel = panels + j * k;
    Index row = columns == kTileColumns && b.row == 1 ? pack_transposed(b.from(0, j), k, panel) : 0;
    std::fill(panel + row * kTileColumns, panel + k * kTileColumns, 0.0F);
    for (; row < k; ++row) {
      for (Index i = 0; i < columns; ++i) panel[row * kTileColumns + i] = *b.from(row, j + i).data;
    }
  }
}

/// How many of the remaining rows the next tile takes. A tile of one or two rows has too few sums
/// to hide the multipliers' latency, so the last two tiles share what is left.
Index next_rows(Index remaining) {
  if (remaining <= kTileRows) return remaining;
  return remaining < 2 * kTileRows ? (remaining + 1) / 2 : kTileRows;
}

/// How many columns of a packed b with k rows fit the cache.
Index block_columns(Index k) {
  return std::max(Index{1}, kBlockFloats / std::max(k, Index{1}) / kTileColumns) * kTileColumns;
}

/// Gathers a tile's rows of a transposed a, whose columns lie far apart and would evict each other.
View pack_rows(const Product& strip, float* buffer) {
  for (Index k = 0; k < strip.k; ++k) {
    const float* column = strip.a.from(0, k).data;
    if (strip.m == kTileRows) {
      std::memcpy(buffer + k * kTileRows, column, kTileRows * sizeof(float));  // two moves, inline
    } else {
      for (Index i = 0; i < kTileRows; ++i) buffer[k * kTileRows + i] = i < strip.m ? column[i] : 0;
    }
  }
  return {buffer, 1, kTileRows};
}

void multiply_packed(const Product& p, const float* panels) {
  std::array<float, kMaxDepth * kTileRows> rows_of_a;  // NOLINT(*-member-init): written before read
  const bool gathers = p.a.row == 1 && p.a.column > kTileRows && p.k <= kMaxDepth;
  const Index block = block_columns(p.k);
  for (Index first = 0; first < p.n; first += block) {
    for (Index i = 0; i < p.m; i += next_rows(p.m - i)) {
      Product strip = p.block(i, next_rows(p.m - i), 0, p.n);
      if (gathers) strip.a = pack_rows(strip, rows_of_a.data());
      for (Index j = first; j < std::min(p.n, first + block); j += kTileColumns) {
        Product tile = strip.block(0, strip.m, j, std::min(kTileColumns, p.n - j));
        tile.b = {panels + j * p.k, kTileColumns};
        multiply_any_tile(tile);
      }
    }
  }
}

/// The whole of one product on this thread. `panels` holds kBlockFloats.
void multiply_alone(const Product& whole, float* panels) {
  if (whole.m == 0) return;
  const Index done = multiply_few_rows(whole);
  const Index layers = std::max(Index{1}, divide_up(whole.k, kMaxDepth));
  const Index block = block_columns(divide_up(whole.k, layers));
  for (Index j = done; j < whole.n; j += block) {
    for (Index layer = 0; layer < layers; ++layer) {
      const Range depth = share_of(whole.k, layer, layers);
      Product p = whole.block(0, whole.m, j, std::min(block, whole.n - j));
      if (layer > 0) p = p.accumulating();
      p.k = depth.size();
      p.a = p.a.from(0, depth.begin);
      pack(p.b.from(depth.begin, 0), p.k, p.n, panels);
      multiply_packed(p, panels);
    }
  }
}

/// Part `part` of `parts`. Each part packs all the b that it meets, so tall products are cut into
/// rows and wide ones into columns.
Product part_of(const Product& p, Index part, Index parts) {
  if (p.m >= p.n) {
    const Range rows = share_of(p.m, part, parts, kTileRows);
    return p.block(rows.begin, rows.size(), 0, p.n);
  }
  const Range columns = share_of(p.n, part, parts, kTileColumns);
  return p.block(0, p.m, columns.begin, columns.size());
}

/// On AVX2, OpenBLAS draws level with our tiles at about 1024 a side. SSE4, NEON and portable code
/// have no tuned tile. On AVX-512 it is never used: it may be running AVX2 code, at half the speed.
bool suits_blas(const Product& p) {
  constexpr Index kLeastSide = HWY_TARGET == HWY_AVX2 ? 1024 : 32;
  return HWY_TARGET != HWY_AVX3 && std::min({p.m, p.n, p.k}) >= kLeastSide;
}

View view_of(const Matrix& matrix) {
  const View stored{as<float>(matrix.data), matrix.leading};
  return matrix.transposed ? stored.transposed() : stored;
}

}  // namespace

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

void ReusedMatrix::multiply(const Product& product) {
  if (product.n % kLanes == 0 && multiply_few_rows(product) == product.n) return;
  if (!std::exchange(packed_, true)) pack(b_, product.k, product.n, panels_);
  multiply_packed(product, panels_);
}

void CpuBackend::gemm(const GemmArgs& args) {
  const Product product{args.m,          args.n,
                        args.k,          view_of(args.a),
                        view_of(args.b), as<float>(args.c),
                        args.n,          {as<float>(args.bias), 0}};
  multiply(team_, std::array{args.accumulate ? product.accumulating() : product});
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
