// Chooses how a product is done, and cuts it up for the caches and the threads.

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

constexpr Index kMaxDepth = 384;       // of a block of k: a tile's rows of a stay in L1
constexpr Index kSmallFloats = 4'096;  // a b of this size stays in L1, packed or not
constexpr Index kGatherDepth = 128;    // of a block of k, when a is transposed
constexpr Index kStreamDepth = 16;     // and when a few rows meet a wide b
constexpr Index kGatherRows = kTileRows * std::max(Index{1}, kLanes / 2);  // whole vectors too

/// The columns of a transposed a lie far apart, and would evict each other.
bool gathers_rows(const Product& p) { return p.a.row == 1 && p.a.column > kGatherRows; }

/// Copies a few strips' rows of a transposed a at a time into a buffer.
void multiply_gathering(const Product& p, Panels b) {
  HWY_ALIGN std::array<float, kGatherDepth * kGatherRows> buffer;  // NOLINT(*-member-init)
  for (Index i = 0; i < p.m; i += kGatherRows) {
    Product group = p.block(i, std::min(kGatherRows, p.m - i), 0, p.n);
    for (Index k = 0; k < p.k; ++k)
      copy_row(group.a.from(0, k).data, group.m, &buffer[k * kGatherRows]);
    const Index next_rows = std::min(kGatherRows, p.m - i - group.m);
    for (Index k = 0; k < p.k; ++k) prefetch_row(group.a.from(group.m, k).data, next_rows);
    group.a = {buffer.data(), 1, kGatherRows};
    multiply_strips(group, b);
  }
}

Index tiles_in(const Product& p) {
  return divide_up(p.m, kTileRows) * divide_up(p.n, kTileColumns);
}

/// A product cut so that each block of b fits L2. Blocks that add to the same columns come
/// together.
class Blocks {
 public:
  Blocks(const Product& whole, Index most_depth, bool backwards = false)
      : whole_(whole),
        layers_(std::max(Index{1}, divide_up(whole.k, most_depth))),
        depth_(std::max(Index{1}, divide_up(whole.k, layers_))),
        width_(std::max(Index{1}, kBlockFloats / depth_ / kColumnStep) * kColumnStep),
        across_(divide_up(whole.n, width_)),
        backwards_(backwards) {}

  Index count() const { return layers_ * across_; }
  Index first_row(Index block) const { return block % layers_ * depth_; }  // of b

  Product operator[](Index block) const {
    const Index j = (backwards_ ? across_ - 1 - block / layers_ : block / layers_) * width_;
    const Index first = first_row(block);
    Product p = whole_.block(0, whole_.m, j, std::min(width_, whole_.n - j));
    p.k = std::min(depth_, whole_.k - first);
    p.a = p.a.from(0, first);
    p.b = p.b.from(first, 0);
    return first > 0 ? p.accumulating() : p;
  }

 private:
  const Product& whole_;
  Index layers_, depth_, width_, across_;
  bool backwards_;
};

/// How much of k a block takes.
Index depth_for(const Product& p) {
  if (gathers_rows(p)) return kGatherDepth;
  // One strip reads b just once, and long runs along a few rows arrive fastest.
  const bool streams =
      p.m <= kTileRows && p.b.column == 1 && p.k * p.n > (p.m == 1 ? kSmallFloats : kNearFloats);
  return streams && p.n > 4 * kTileColumns ? kStreamDepth : kMaxDepth;
}

/// b fits `panels`.
void multiply_block(const Product& p, float* panels) {
  Panels b{p.b.data, p.b.row, kTileColumns};
  if (!reads_in_place(p.m, p.b, p.k, p.n)) {
    pack(p.b, p.k, p.n, panels);
    b = {panels, kTileColumns, p.k * kTileColumns};
  }
  gathers_rows(p) ? multiply_gathering(p, b) : multiply_strips(p, b);
}

/// Part `part` of `parts`. Each part reads all the a and b that it meets, so they are cut as nearly
/// square as their number and the tiles allow.
Product part_of(const Product& p, Index part, Index parts) {
  const auto cost = [&](Index across) {
    const Index rows = round_up(divide_up(p.m, parts / across), kTileRows);
    const Index columns = std::min(p.n, round_up(divide_up(p.n, across), kColumnStep));
    // To multiply, and to fetch, which for a that must be gathered costs far more.
    return rows * columns + (gathers_rows(p) ? 64 : 8) * rows + 8 * columns;
  };
  Index across = 1;
  for (Index cuts = 2; cuts <= parts; ++cuts) {
    if (parts % cuts == 0 && cost(cuts) < cost(across)) across = cuts;
  }
  const Range rows = share_of(p.m, part / across, parts / across, kTileRows);
  const Range columns = share_of(p.n, part % across, across, kColumnStep);
  return p.block(rows.begin, rows.size(), columns.begin, columns.size());
}

/// On AVX2, OpenBLAS draws level with our tiles at about 1024 a side. SSE4, NEON and portable code
/// have no tuned tile. On AVX-512 it is never used: it may be running AVX2 code, at half the speed.
bool suits_blas(const Product& p) {
  constexpr Index kLeastSide = HWY_TARGET == HWY_AVX2 ? 1024 : 32;
  return HWY_TARGET != HWY_AVX3 && std::min({p.m, p.n, p.k}) >= kLeastSide;
}

/// The whole product chooses the method, so that our own sums do not depend on the thread count.
void multiply_part(const Product& whole, const Product& part, float* panels) {
  if (part.m == 0 || part.n == 0) return;
  if (whole.frozen.packed != nullptr) return multiply_here(part);
  if (suits_blas(whole)) return blas_multiply(part);
  suits_dots(whole) ? multiply_dots(part, panels) : multiply_alone(part, panels);
}

}  // namespace

bool reads_in_place(Index rows, View b, Index k, Index n) {
  if (b.column != 1 || n % kLanes != 0) return false;
  if (rows <= kTileRows || k * b.row <= kSmallFloats) return true;
  // Packing still pays for many rows, or if b's rows straddle cache lines or crowd into few of L2's
  // sets, as rows that are a multiple of 1 KB apart do.
  // A narrow tile reads just one cache line of each row, which prefetchers follow badly.
  constexpr Index kFewRows = kTileVectors == 2 ? 96 : 512;
  const bool aligned =
      b.row % kLanes == 0 && reinterpret_cast<std::uintptr_t>(b.data) % sizeof(Vector) == 0;
  const bool spreads = b.row % 256 != 0 || 2 * n >= b.row;
  return rows <= kFewRows && aligned && spreads;
}

void multiply_here(const Product& product, bool backwards, const Upcoming& next) {
  if (product.frozen.packed != nullptr && product.frozen.int8 && has_int8(product.k)) {
    return multiply_int8(product, backwards);
  }
  Prefetcher ahead;
  if (next.rows > 0) ahead = {next, tiles_in(product) * divide_up(product.k, kMaxDepth)};
  if (product.frozen.packed == nullptr) {
    return multiply_strips(product, {product.b.data, product.b.row, kTileColumns}, backwards,
                           &ahead);
  }
  const Panels b{static_cast<const float*>(product.frozen.packed), kTileColumns,
                 product.k * kTileColumns};
  if (product.m <= kTileRows) {
    return multiply_strips(product, b.from(0, product.first_column), backwards, &ahead);
  }
  const Blocks blocks(product, kMaxDepth, backwards);
  for (Index block = 0; block < blocks.count(); ++block) {
    const Product p = blocks[block];
    multiply_strips(p, b.from(blocks.first_row(block), p.first_column), backwards, &ahead);
  }
}

void multiply_alone(const Product& whole, float* panels) {
  if (whole.m == 0 || whole.n == 0) return;
  const Index depth = depth_for(whole);
  if (whole.k <= depth && whole.k * round_up(whole.n, kColumnStep) <= kBlockFloats) {
    return multiply_block(whole, panels);
  }
  const Blocks blocks(whole, depth);
  for (Index block = 0; block < blocks.count(); ++block) multiply_block(blocks[block], panels);
}

void multiply(Team& team, const Product& whole) {
  // A thin product waits for memory, as long as one with a few more lines would.
  const Index threads =
      team.parts_for(std::max<Index>(whole.m, 4) * std::max<Index>(whole.n, 4) * whole.k / 16);
  const Arena::Frame frame(team.scratch());
  auto* panels = team.scratch().take<float>(threads * kBlockFloats);
  team.run(threads, [&](Index thread) {
    multiply_part(whole, threads == 1 ? whole : part_of(whole, thread, threads),
                  panels + thread * kBlockFloats);
  });
}

void CpuBackend::gemm(const GemmArgs& args) { multiply(team_, product_of(args)); }

Index CpuBackend::frozen_bytes(const FreezeArgs& args) const {
  if (args.int8 && has_int8(args.k)) return int8_bytes(args.k, args.n);
  return packed_size(args.k, args.n) * Index{sizeof(float)};
}

void CpuBackend::freeze(const FreezeArgs& args) {
  const View weights{as<float>(args.weights), args.n};
  prepare_to_fill(args.packed, frozen_bytes(args));
  if (args.int8 && has_int8(args.k)) return pack_int8(weights, args.k, args.n, args.packed);
  pack(weights, args.k, args.n, static_cast<float*>(args.packed));
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
