#include <utility>

#include "cuda/formulas.h"
#include "cuda/small_ops.h"
#include "cuda/threads.h"

namespace reel::kernels::gpu {
namespace {

constexpr Index kMostElements = 1024;
constexpr Index kMostLines = 32;  // of a reduction, each of which a warp takes

template <class T>
__device__ T read(const SmallOp::Array& array, int row, int column) {
  if (array.data == nullptr) return static_cast<T>(array.constant);
  const Index at = Index{row} * array.row + Index{column} * array.column;
  return array.is_int ? static_cast<T>(static_cast<const int*>(array.data)[at])
                      : static_cast<T>(static_cast<const float*>(array.data)[at]);
}

template <class T>
__device__ T& element(const SmallOp::Array& array, int row, int column) {
  return static_cast<T*>(
      const_cast<void*>(array.data))[Index{row} * array.row + Index{column} * array.column];
}

__device__ void write_elements(const SmallOp& op) {
  for (int i = static_cast<int>(threadIdx.x); i < op.rows * op.columns; i += kLargestBlock) {
    const int row = i / op.columns;
    const int column = i % op.columns;
    if (op.out.is_int) {
      const int step = op.kind == SmallOp::Kind::increment ? 1 : 0;
      element<int>(op.out, row, column) = read<int>(op.a, row, column) + step;
      continue;
    }
    auto value = read<float>(op.a, row, column);
    if (op.kind == SmallOp::Kind::map) {
      const auto b = read<float>(op.b, row, column);
      with_map_op(static_cast<MapOp>(op.map), [&](auto f) { value = f(value, b); });
    }
    element<float>(op.out, row, column) = value;
  }
}

__device__ void reduce_rows(const SmallOp& op) {
  const auto* x = static_cast<const float*>(op.a.data);
  for (int row = warp(); row < op.rows; row += kLargestBlock / kWarp) {
    const auto at = [&](int column) { return x[row * op.a.row + column * op.a.column]; };
    Best best = Best::none();
    if (op.kind == SmallOp::Kind::sum) {
      float sum = 0;
#pragma unroll 8
      for (int column = lane(); column < op.columns; column += kWarp) sum += at(column);
      best.value = combine_lanes(sum, Sum{}, 1, kWarp);
    } else {
      for (int column = lane(); column < op.columns; column += kWarp)
        best = Max{}(best, {at(column), column});
      best = combine_lanes(best, Max{}, 1, kWarp);
    }
    if (lane() > 0) continue;
    element<float>(op.out, row, 0) = best.value;
    if (op.b.data != nullptr) element<int>(op.b, row, 0) = best.index;
  }
}

__global__ void __launch_bounds__(kLargestBlock)
    run_small_ops(const __grid_constant__ SmallOps list) {
  // Each op would otherwise wait for its own description, after waiting for the op before.
  auto& ops = shared<std::array<SmallOp, SmallOps::kMost>>();
  if (lane() == 0) {
    for (int i = warp(); i < list.count; i += kLargestBlock / kWarp) ops[i] = list.ops[i];
  }
  await_earlier_work();
  for (int i = 0; i < list.count; ++i) {
    __syncthreads();
    const SmallOp& op = ops[i];
    op.kind >= SmallOp::Kind::sum ? reduce_rows(op) : write_elements(op);
  }
}

std::optional<SmallOp> of_elements(SmallOp::Kind kind, const Elements& elements) {
  const int last = elements.rank - 1;
  const Index rows = last > 0 ? elements.sizes[0] : 1;
  if (last > 1 || rows * elements.sizes[last] > kMostElements) return std::nullopt;
  bool fits = true;
  const auto array = [&](const void* data, const Dims& strides, double constant) {
    fits = fits && std::in_range<int>(strides[0]) && std::in_range<int>(strides[last]);
    return SmallOp::Array{data, static_cast<int>(strides[0]), static_cast<int>(strides[last]),
                          static_cast<float>(constant), false};
  };
  const SmallOp op{kind,
                   0,
                   static_cast<int>(rows),
                   static_cast<int>(elements.sizes[last]),
                   array(elements.out, elements.out_strides, 0),
                   array(elements.a.data, elements.a.strides, elements.a.constant),
                   array(elements.b.data, elements.b.strides, elements.b.constant)};
  return fits ? std::optional(op) : std::nullopt;
}

}  // namespace

std::optional<SmallOp> small_op(const CopyArgs& args) {
  std::optional<SmallOp> op = of_elements(SmallOp::Kind::copy, args.elements);
  const bool from_int = args.from == DType::i32;
  // A float cannot hold every int.
  if (!op || (from_int && op->a.data == nullptr && op->a.constant != args.elements.a.constant)) {
    return std::nullopt;
  }
  op->out.is_int = args.to == DType::i32;
  op->a.is_int = from_int;
  return op;
}

std::optional<SmallOp> small_op(const MapArgs& args) {
  std::optional<SmallOp> op = of_elements(SmallOp::Kind::map, args.elements);
  if (op) op->map = static_cast<std::uint8_t>(args.op);
  return op;
}

std::optional<SmallOp> small_op(const ReduceArgs& args) {
  const Index lines = args.outer * args.inner;
  if ((args.outer > 1 && args.inner > 1) || lines > kMostLines || args.count > kMostElements ||
      lines * args.count > kMostElements) {
    return std::nullopt;
  }
  const auto count = static_cast<int>(args.count);
  const auto inner = static_cast<int>(args.inner);
  const bool sums = args.op == ReduceOp::sum;
  return SmallOp{.kind = sums ? SmallOp::Kind::sum : SmallOp::Kind::max,
                 .rows = static_cast<int>(lines),
                 .columns = count,
                 .out = {args.out, 1},
                 .a = {args.x, inner == 1 ? count : 1, inner},
                 .b = {sums ? nullptr : args.winners, 1}};
}

void launch_small_ops(const Stream& stream, const SmallOps& list) {
  stream.launch(run_small_ops, {1, kLargestBlock}, list);
}

}  // namespace reel::kernels::gpu
