// copy, map and reduce.

#include <algorithm>
#include <cmath>
#include <optional>

#include "cases/families.h"

namespace reel::kernels::cases {
namespace {

struct Layout {
  std::string name;
  std::vector<Index> sizes;
  Dims out;
  std::optional<Dims> a, b;  // a constant if there are no strides
  bool in_place = false;

  Index count() const {
    Index product = 1;
    for (const Index size : sizes) product *= size;
    return product;
  }

  /// How many elements an array with these strides spans.
  Index span(const Dims& strides) const {
    Index last = 0;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
      last += (sizes[axis] - 1) * strides[axis];
    return count() == 0 ? 0 : last + 1;
  }
};

Layout line(Index count) { return {fmt::format("{}", count), {count}, {1}, Dims{1}, Dims{1}}; }

std::vector<Layout> layouts() {
  return {line(0),
          line(1),
          line(16411),
          {"0x5", {0, 5}, {5, 1}, Dims{5, 1}, Dims{5, 1}},
          {"in-place-37", {37}, {1}, Dims{1}, Dims{1}, true},
          {"constant-a-37", {37}, {1}, std::nullopt, Dims{1}},
          {"constant-b-37", {37}, {1}, Dims{1}, std::nullopt},
          {"outer-5x37", {5, 37}, {37, 1}, Dims{1, 0}, Dims{0, 1}},
          {"transposed-5x37", {5, 37}, {37, 1}, Dims{1, 5}, Dims{37, 1}},
          {"gaps-3x5x19", {3, 5, 19}, {211, 41, 2}, Dims{100, 20, 1}, Dims{0, 57, 3}},
          {"rank-6",
           {2, 3, 1, 2, 3, 5},
           {90, 30, 30, 15, 5, 1},
           Dims{1, 2, 0, 6, 12, 36},
           Dims{5, 0, 0, 10, 0, 1}}};
}

/// Multiples of 1 / `steps`, so that some are equal.
Values coarse(Values values, double steps) {
  for (double& value : values) value = std::round(value * steps) / steps;
  return values;
}

/// `draw(count)` gives an input's values.
Elements place(Workspace& work, const Layout& layout, DType to, DType from,
               const std::function<Values(Index)>& draw) {
  const auto operand = [&](const std::optional<Dims>& strides) {
    if (!strides) return Operand{.constant = 2};
    return Operand{work.array(from, draw(layout.span(*strides))), *strides};
  };
  Elements elements{.rank = static_cast<int>(layout.sizes.size()),
                    .out_strides = layout.out,
                    .a = operand(layout.a),
                    .b = operand(layout.b)};
  std::copy(layout.sizes.begin(), layout.sizes.end(), elements.sizes.begin());
  // Gaps in the output must keep what they hold, so they cannot be told by NaN.
  const Index span = layout.span(layout.out);
  const bool blank = span == layout.count() && to != DType::i32;
  const Values start = layout.in_place ? draw(span) : Values(span, blank ? kNaN : kGarbage);
  elements.out = work.watch("out", work.array(to, start));
  if (layout.in_place && to == from) elements.a.data = elements.out;
  return elements;
}

Case copy_case(const Layout& layout, bool from_int, bool to_int) {
  return {.name = fmt::format("copy/{}-to-{}/{}", from_int ? "int" : "real",
                              to_int ? "int" : "real", layout.name),
          .moved = 2 * layout.count(),
          .setup = [=](Workspace& work) -> Step {
            const DType from = from_int ? DType::i32 : work.real();
            const DType to = to_int ? DType::i32 : work.real();
            const auto draw = [&](Index count) { return work.uniform(count, 1000); };
            const CopyArgs args{place(work, layout, to, from, draw), to, from};
            return [=](Backend& backend) { backend.copy(args); };
          }};
}

constexpr Index kMapRoundings = 4;

Case map_case(const Named<MapOp>& op, const Layout& layout) {
  return {.name = fmt::format("map/{}/{}", op.name, layout.name),
          .roundings = kMapRoundings,
          .flops = layout.count(),
          .moved = (op.value >= MapOp::exp ? 2 : 3) * layout.count(),
          .setup = [=](Workspace& work) -> Step {
            const auto draw = [&](Index count) {
              const bool positive = op.value == MapOp::log || op.value == MapOp::sqrt;
              const bool compares = op.value == MapOp::equal || op.value == MapOp::greater;
              const Values values = work.between(count, positive ? 0.01 : -4, 4);
              return compares ? coarse(values, 1) : values;
            };
            const MapArgs args{op.value, place(work, layout, work.real(), work.real(), draw)};
            return [=](Backend& backend) { backend.map(args); };
          }};
}

/// Every pair of special values.
Case special_map_case(const Named<MapOp>& op) {
  return {.name = fmt::format("map/{}/nan", op.name),
          .roundings = kMapRoundings,
          .setup = [=](Workspace& work) -> Step {
            const Values special = {kNaN, kInf, -kInf, 0, 1, -1};
            const auto draw = [&](Index count) {
              Values values(count);
              for (Index i = 0; i < count; ++i) values[i] = special[i % 6];
              return values;
            };
            const Layout pairs{"", {6, 22}, {22, 1}, Dims{1, 0}, Dims{0, 1}};
            const MapArgs args{op.value, place(work, pairs, work.real(), work.real(), draw)};
            return [=](Backend& backend) { backend.map(args); };
          }};
}

Case reduce_case(ReduceOp op, Index outer, Index count, Index inner, bool nan = false) {
  const bool sum = op == ReduceOp::sum;
  return {.name = fmt::format("reduce/{}/{}x{}x{}{}", sum ? "sum" : "max", outer, count, inner,
                              nan ? "-nan" : ""),
          .roundings = sum ? count : 0,
          .flops = outer * count * inner,
          .moved = outer * (count + 1) * inner,
          .setup = [=](Workspace& work) -> Step {
            Values x = work.uniform(outer * count * inner);
            if (!sum) x = coarse(x, 16);
            for (std::size_t i = 3; nan && i < x.size(); i += 23)
              x[i] = i % 5 == 0 ? kNaN : i % 2 == 0 ? kInf : -kInf;
            ReduceArgs args{op,    outer,         count,
                            inner, work.reals(x), work.output("out", outer * inner)};
            if (!sum && outer > 1) args.winners = work.int_output("winners", outer * inner);
            return [=](Backend& backend) { backend.reduce(args); };
          }};
}

}  // namespace

void add_element_cases(Table& rows) {
  for (const Layout& layout : layouts()) {
    for (const bool from_int : {false, true}) {
      for (const bool to_int : {false, true}) rows.push_back(copy_case(layout, from_int, to_int));
    }
  }
  // From a few vectors to more than a cache holds.
  const std::vector<Layout> timed_layouts = {
      line(61),
      line(2039),
      line(1 << 17),
      line(1 << 23),
      {"transposed-509x521", {509, 521}, {521, 1}, Dims{1, 509}, Dims{521, 1}},
      {"broadcast-320x73", {320, 73}, {73, 1}, Dims{73, 1}, Dims{0, 1}}};
  for (const Layout& layout : timed_layouts) rows.push_back(timed(copy_case(layout, false, false)));

  const std::vector<Named<MapOp>> ops = {
      {"add", MapOp::add},       {"subtract", MapOp::subtract}, {"multiply", MapOp::multiply},
      {"divide", MapOp::divide}, {"maximum", MapOp::maximum},   {"minimum", MapOp::minimum},
      {"equal", MapOp::equal},   {"greater", MapOp::greater},   {"exp", MapOp::exp},
      {"log", MapOp::log},       {"sqrt", MapOp::sqrt},         {"sigmoid", MapOp::sigmoid},
      {"tanh", MapOp::tanh},     {"gelu", MapOp::gelu},         {"gelu_slope", MapOp::gelu_slope}};
  for (const auto& op : ops) {
    for (const Layout& layout : layouts()) rows.push_back(map_case(op, layout));
    rows.push_back(special_map_case(op));
    if (op.value == MapOp::divide || op.value >= MapOp::exp)
      rows.push_back(timed(map_case(op, line(1 << 17))));
  }
  for (const Layout& layout : timed_layouts) rows.push_back(timed(map_case(ops.front(), layout)));

  const std::vector<std::array<Index, 3>> shapes = {
      {1, 1, 1},    {0, 3, 2},  {7, 37, 1},   {5, 8209, 1}, {1, 5, 37},
      {3, 29, 531}, {2, 45, 3}, {2, 4111, 17}};  // so long and narrow that a GPU takes two passes
  for (const ReduceOp op : {ReduceOp::sum, ReduceOp::max}) {
    for (const auto& [outer, count, inner] : shapes)
      rows.push_back(reduce_case(op, outer, count, inner));
    rows.push_back(reduce_case(op, 29, 53, 1, true));
    rows.push_back(reduce_case(op, 3, 29, 37, true));
    rows.push_back(timed(reduce_case(op, 32, 7, 1)));
    rows.push_back(timed(reduce_case(op, 1, 1'000'003, 1)));
    rows.push_back(timed(reduce_case(op, 320, 512, 1)));
    rows.push_back(timed(reduce_case(op, 1, 320, 512)));
  }
  rows.push_back(reduce_case(ReduceOp::sum, 3, 0, 1));
  rows.push_back(reduce_case(ReduceOp::sum, 3, 0, 5));
}

}  // namespace reel::kernels::cases
