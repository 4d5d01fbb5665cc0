// Products with frozen weights, and the loop through time that predicts with them.

#include <algorithm>
#include <cmath>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

/// Rounding an input to 127 levels is worth this many of fp32's roundings.
constexpr Index kInt8Roundings = (Index{1} << 23) / 63;

/// Random [rows, columns] that int8 holds exactly: whole multiples of a step that is a power of
/// two, up to `most`, which each row or each column reaches.
Values on_grid(Workspace& work, Index rows, Index columns, int most, bool by_rows, double size) {
  const std::vector<int> levels = work.integers(rows * columns, -most, most);
  Values values(levels.size());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      const Index own = by_rows ? i : j;
      const bool reaches = by_rows ? j == i % columns : i == j % rows;
      const int level = reaches ? (own % 2 == 0 ? most : -most) : levels[i * columns + j];
      values[i * columns + j] =
          std::ldexp(level, std::ilogb(size / most) - static_cast<int>(own % 3));
    }
  }
  return values;
}

Frozen freeze(Workspace& work, const Real* weights, Index k, Index n, bool int8) {
  FreezeArgs args{k, n, weights, int8};
  const Index bytes = work.backend().frozen_bytes(args);
  if (bytes == 0) return {nullptr, int8};
  args.packed = work.ints(std::vector<int>(divide_up(bytes, 4), kGarbage));
  work.backend().freeze(args);
  return {args.packed, int8};
}

const char* precision_name(bool int8) { return int8 ? "int8" : "full"; }

/// Both sides are on the grid, so int8 must be as exact as fp32.
Case frozen_gemm_case(bool int8, bool bias, Index m, Index n, Index k) {
  return {.name = fmt::format("frozen_gemm/{}{}/{}x{}x{}", precision_name(int8),
                              bias ? "+bias" : "", m, n, k),
          .roundings = k + 4,
          .flops = 2 * m * n * k,
          .moved = m * k + k * n / (int8 ? 4 : 1) + m * n,
          .setup = [=](Workspace& work) -> Step {
            const Real* b = work.reals(on_grid(work, k, n, 127, false, 1));
            const GemmArgs args{.m = m,
                                .n = n,
                                .k = k,
                                .a = {work.reals(on_grid(work, m, k, 63, true, 1)), k},
                                .b = {b, n},
                                .c = work.output("c", m * n),
                                .bias = bias ? work.random(n) : nullptr,
                                .frozen_b = freeze(work, b, k, n, int8)};
            return [=](Backend& backend) { backend.gemm(args); };
          }};
}

struct Loop {
  Cell cell;
  Batch batch;
  Index hidden;
  int directions = 1;
  bool int8 = false, states = false, places = false;
};

Step set_up(Workspace& work, const Loop& loop) {
  constexpr int kWords = 11;
  const auto& [cell, batch, hidden, directions, int8, states, places] = loop;
  UnrollArgs args{.layer = {.cell = cell,
                            .packing = batch.pack(work),
                            .hidden = hidden,
                            .directions = directions,
                            .y = work.output("y", batch.rows() * directions * hidden)},
                  .xu_rows = places ? kWords : batch.rows()};
  const Index width = args.layer.width();
  for (int d = 0; d < directions; ++d) {
    auto& weights = args.layer.weights[d];
    weights.w = work.reals(on_grid(work, hidden, width, 127, false, 2 / std::sqrt(hidden)));
    weights.b = work.random(args.layer.z_width());
    args.frozen_w[d] = freeze(work, weights.w, hidden, width, int8);
    args.xu[d] = places ? work.random(kWords * width) : work.reals(batch.uniform(work, width));
  }
  if (places) {
    std::vector<int> ids = work.integers(batch.used_rows(), kNone, kWords - 1);
    ids.resize(batch.rows(), kNone);
    args.places = work.ints(ids);
  }
  if (states) {
    const Index size = directions * batch.size() * hidden;
    args.layer.initial = {work.random(size), has_memory(cell) ? work.random(size) : nullptr};
    args.layer.final = {work.output("final h", size),
                        has_memory(cell) ? work.output("final c", size) : nullptr};
  }
  return [=](Backend& backend) { backend.unroll(args); };
}

Case unroll_case(const Loop& loop) {
  const Index width = shape_of(loop.cell).blocks * loop.hidden;
  const Index passes = loop.directions * loop.batch.used_rows();
  return {.name = fmt::format("unroll/{}+{}{}{}{}/{}-{}", shape_of(loop.cell).name,
                              precision_name(loop.int8), loop.directions == 2 ? "+both" : "",
                              loop.states ? "+states" : "", loop.places ? "+places" : "",
                              loop.batch.name, loop.hidden),
          .roundings = loop.hidden + 16 + (loop.int8 ? kInt8Roundings : 0),
          .flops = 2 * passes * loop.hidden * width,
          .moved = loop.directions * loop.hidden * width / (loop.int8 ? 4 : 1) +
                   passes * (width + loop.hidden),
          .setup = [=](Workspace& work) { return set_up(work, loop); }};
}

}  // namespace

void add_frozen_cases(Table& rows) {
  const std::vector<std::array<Index, 3>> shapes = {
      {1, 1, 1},   {0, 5, 3},     {1, 243, 17},  {2, 115, 34},  {3, 211, 403}, {5, 64, 4},
      {9, 72, 48}, {13, 33, 385}, {7, 331, 383}, {131, 37, 41}, {2, 9, 8195}};
  const Batch sentence{"sentence", {9}};
  for (const bool int8 : {false, true}) {
    for (const auto& [m, n, k] : shapes) {
      for (const bool bias : {false, true}) rows.push_back(frozen_gemm_case(int8, bias, m, n, k));
    }
    for (const Index m : {1, 4, 16, 256})
      rows.push_back(timed(frozen_gemm_case(int8, true, m, 512, 128)));

    for (const Cell cell : kCells) {
      if (int8 && cell == Cell::rnn_relu) continue;  // its h has no bound, so nor has its rounding
      for (const Batch& batch : awkward_batches()) {
        rows.push_back(unroll_case({cell, batch, 19, 1, int8}));
        rows.push_back(unroll_case({cell, batch, 19, 2, int8, true, true}));
      }
      rows.push_back(unroll_case({cell, crowded_batch(), 48, 1, int8, true}));
    }
    rows.push_back(unroll_case({Cell::rnn_tanh, even_batch(3, 7), 270, 1, int8}));  // W in blocks
    for (const Batch& batch : {sentence, tagger_batch()}) {
      rows.push_back(timed(unroll_case({Cell::lstm, batch, 128, 2, int8, false, true})));
    }
  }
}

}  // namespace reel::kernels::cases
