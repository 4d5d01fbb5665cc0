// Copies the right-hand matrix of a product into the order in which the tiles read it.

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/pack.cpp"
#include <hwy/foreach_target.h>

#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// The corner of a panel that is copied already.
struct Corner {
  Index rows = 0, columns = 0;
};

/// For a b whose columns are contiguous: turns it round, four by four elements.
Corner pack_transposed([[maybe_unused]] View b, [[maybe_unused]] Index k, [[maybe_unused]] Index n,
                       [[maybe_unused]] float* panel) {
#if HWY_TARGET == HWY_SCALAR
  return {};
#else
  const hn::FixedTag<float, 4> d;
  const Corner done{k / 4 * 4, n / 4 * 4};
  // Sixteen rows at a time read whole cache lines, and write few enough to stay in L1.
  for (Index first = 0; first < done.rows; first += 16) {
    for (Index j = 0; j < done.columns; j += 4) {
      for (Index row = first; row < std::min(done.rows, first + 16); row += 4) {
        const auto column = [&](Index i) { return hn::LoadU(d, b.from(row, j + i).data); };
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
  }
  return done;
#endif
}

/// One panel of n columns, which may be the last and so have fewer than the rest.
void pack_panel(View b, Index k, Index n, float* panel) {
  // Tiles read whole vectors, but no more of them than the columns need.
  for (Index row = 0; row < k && n % kLanes != 0; ++row) {
    hn::StoreU(hn::Zero(Full()), Full(), panel + row * kTileColumns + n / kLanes * kLanes);
  }
  if (b.column == 1) {
    for (Index row = 0; row < k; ++row)
      copy_row(b.from(row, 0).data, n, panel + row * kTileColumns);
    return;
  }
  const Corner done = b.row == 1 ? pack_transposed(b, k, n, panel) : Corner{};
  for (Index row = done.columns == n ? done.rows : 0; row < k; ++row) {
    for (Index j = row < done.rows ? done.columns : 0; j < n; ++j) {
      panel[row * kTileColumns + j] = *b.from(row, j).data;
    }
  }
}

}  // namespace

void pack(View b, Index k, Index n, float* panels) {
  const Index whole = b.column == 1 ? n / kTileColumns * kTileColumns : 0;
  // Eight rows at a time: long runs to read, and whole cache lines to write.
  for (Index first = 0; first < k; first += 8) {
    for (Index j = 0; j < whole; j += kTileColumns) {
      for (Index row = first; row < std::min(k, first + 8); ++row) {
        copy_row(b.data + row * b.row + j, kTileColumns, panels + j * k + row * kTileColumns);
      }
    }
  }
  for (Index j = whole; j < n; j += kTileColumns) {
    pack_panel(b.from(0, j), k, std::min(kTileColumns, n - j), panels + j * k);
  }
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
