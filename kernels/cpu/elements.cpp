#include <algorithm>
#include <cmath>

#include "host/lines.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/elements.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

#include "shared/map_ops.h"

// Long lines are cut into pieces, so that threads can share even one.
constexpr Index kPiece = 4096;

template <class Op>
void map_piece(const Op& op, Strided<float> out, Strided<const float> a, Strided<const float> b,
               Range piece) {
  if (out.stride == 1 && (a.stride | b.stride | 1) == 1) {  // each is contiguous or broadcast
    const float* left = &a[piece.begin];
    const float* right = &b[piece.begin];
    float* result = &out[piece.begin];
    return for_each_vector(piece.size(), [=](auto lanes) {
      lanes.store(op(a.stride == 1 ? lanes.load(left) : lanes.splat(*left),
                     b.stride == 1 ? lanes.load(right) : lanes.splat(*right)),
                  result);
    });
  }
  for (Index i = piece.begin; i < piece.end; ++i) {
    out[i] = hn::GetLane(op(hn::Set(Single(), a[i]), hn::Set(Single(), b[i])));
  }
}

/// Sums each piece in float and the pieces in double, so that a long sum keeps its precision.
float sum_of_line(const float* x, Index count) {
  double sum = 0;
  for (Index at = 0; at < count; at += kPiece) {
    sum += sum_over(std::min(kPiece, count - at), [=](auto lanes) { return lanes.load(x + at); });
  }
  return static_cast<float>(sum);
}

/// The first NaN, or else the first maximum.
int winner_of_line(const float* x, Index count) {
  const float top = largest(x, count);
  const bool clean = !std::isnan(sum_of_line(x, count));
  const float* nan = clean ? x + count : std::find_if(x, x + count, [](float v) { return v != v; });
  return static_cast<int>((nan != x + count ? nan : std::find(x, x + count, top)) - x);
}

void reduce_line(const ReduceArgs& args, Index line) {
  const float* x = as<float>(args.x) + line * args.count;
  if (args.op == ReduceOp::sum) {
    as<float>(args.out)[line] = sum_of_line(x, args.count);
    return;
  }
  const int winner = winner_of_line(x, args.count);
  as<float>(args.out)[line] = x[winner];
  if (args.winners != nullptr) args.winners[line] = winner;
}

/// Reduces rows [count, inner] to one, for some of their columns.
void reduce_columns(const ReduceArgs& args, Index outer, Range columns) {
  const float* x = as<float>(args.x) + outer * args.count * args.inner + columns.begin;
  const Index at = outer * args.inner + columns.begin;
  float* out = as<float>(args.out) + at;
  if (args.op == ReduceOp::sum) {
    std::fill_n(out, columns.size(), 0.0F);
    for (Index i = 0; i < args.count; ++i) add_scaled(out, 1, x + i * args.inner, columns.size());
    return;
  }
  first_maximum(
      args.count, columns.size(), [&](Index i) { return x + i * args.inner; }, out,
      args.winners != nullptr ? args.winners + at : nullptr);
}

}  // namespace

void CpuBackend::map(const MapArgs& args) {
  const Elements& elements = args.elements;
  const auto a_constant = static_cast<float>(elements.a.constant);
  const auto b_constant = static_cast<float>(elements.b.constant);
  const Index length = line_length(elements);
  const Index pieces = divide_up(length, kPiece);
  const Index cost = args.op >= MapOp::exp ? 4 : 1;
  with_map_op(args.op, [&](auto op) {
    team_.for_each(line_count(elements) * pieces, std::min(length, kPiece) * cost, [&](Index i) {
      const Index line = i / pieces;
      const Index begin = i % pieces * kPiece;
      map_piece(op, output_line<float>(elements, line),
                input_line(elements, elements.a, &a_constant, line),
                input_line(elements, elements.b, &b_constant, line),
                {begin, std::min(length, begin + kPiece)});
    });
  });
}

void CpuBackend::reduce(const ReduceArgs& args) {
  if (args.inner == 1) {
    return team_.for_each(args.outer, args.count, [&](Index line) { reduce_line(args, line); });
  }
  constexpr Index kColumns = 256;
  const Index strips = divide_up(args.inner, kColumns);
  team_.for_each(args.outer * strips, args.count * std::min(args.inner, kColumns), [&](Index i) {
    const Index begin = i % strips * kColumns;
    reduce_columns(args, i / strips, {begin, std::min(args.inner, begin + kColumns)});
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
