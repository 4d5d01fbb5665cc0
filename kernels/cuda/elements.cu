// copy, map and increment: a thread for each element.

#include "cuda/cuda_backend.h"
#include "cuda/formulas.h"
#include "cuda/threads.h"

namespace reel::kernels::gpu {
namespace {

Index count_of(const Elements& elements) {
  Index count = 1;
  for (int axis = 0; axis < elements.rank; ++axis) count *= elements.sizes[axis];
  return count;
}

/// Where one element lies in each array.
struct Offsets {
  Index out = 0, a = 0, b = 0;

  __device__ Offsets(const Elements& elements, Index i) {
    for (int axis = elements.rank - 1; axis >= 0; --axis) {
      const Index rest = axis > 0 ? i / elements.sizes[axis] : 0;
      const Index along = i - rest * elements.sizes[axis];
      out += along * elements.out_strides[axis];
      a += along * elements.a.strides[axis];
      b += along * elements.b.strides[axis];
      i = rest;
    }
  }
};

template <class T>
__device__ T read(const Operand& operand, Index offset) {
  if (operand.data == nullptr) return static_cast<T>(operand.constant);
  return static_cast<const T*>(operand.data)[offset];
}

// __grid_constant__ lets a thread index an argument's arrays without making its own copy of them.
template <class To, class From>
__global__ void copy_elements(const __grid_constant__ Elements elements, Index count) {
  await_earlier_work();
  if (thread_index() >= count) return;
  const Offsets at(elements, thread_index());
  static_cast<To*>(elements.out)[at.out] = static_cast<To>(read<From>(elements.a, at.a));
}

__global__ void map_elements(MapOp op, const __grid_constant__ Elements elements, Index count) {
  await_earlier_work();
  if (thread_index() >= count) return;
  const Offsets at(elements, thread_index());
  const auto a = read<float>(elements.a, at.a);
  const auto b = read<float>(elements.b, at.b);
  with_map_op(op, [&](auto f) { static_cast<float*>(elements.out)[at.out] = f(a, b); });
}

}  // namespace

void CudaBackend::copy(const CopyArgs& args) {
  if (count_of(args.elements) == 0 || add_if_small(small_op(args))) return;
  const bool from_int = args.from == DType::i32;
  const auto to_int = from_int ? copy_elements<int, int> : copy_elements<int, float>;
  const auto to_real = from_int ? copy_elements<float, int> : copy_elements<float, float>;
  const Index count = count_of(args.elements);
  stream_.launch(args.to == DType::i32 ? to_int : to_real, threads_for(count), args.elements,
                 count);
}

void CudaBackend::map(const MapArgs& args) {
  if (count_of(args.elements) == 0 || add_if_small(small_op(args))) return;
  const Index count = count_of(args.elements);
  stream_.launch(map_elements, threads_for(count), args.op, args.elements, count);
}

void CudaBackend::increment(int* counter) {
  const SmallOp::Array array{.data = counter, .is_int = true};
  stream_.add(
      {.kind = SmallOp::Kind::increment, .rows = 1, .columns = 1, .out = array, .a = array});
}

}  // namespace reel::kernels::gpu
