#pragma once

#include <reel/kernels/arguments.h>

namespace reel::kernels {

/// One strided input along the last axis.
template <class T>
struct Strided {
  T* data;
  Index stride;

  T& operator[](Index i) const { return data[i * stride]; }
};

/// Elements are visited a line at a time, a line being a run along the last axis.
inline Index line_length(const Elements& elements) { return elements.sizes[elements.rank - 1]; }

inline Index line_count(const Elements& elements) {
  Index count = 1;
  for (int axis = 0; axis < elements.rank - 1; ++axis) count *= elements.sizes[axis];
  return count;
}

template <class T>
Strided<T> line_of(const Elements& elements, T* data, const Dims& strides, Index line) {
  for (int axis = elements.rank - 2; axis > 0; --axis) {
    data += line % elements.sizes[axis] * strides[axis];
    line /= elements.sizes[axis];
  }
  return {data + line * strides[0], strides[elements.rank - 1]};
}

template <class T>
Strided<T> output_line(const Elements& elements, Index line) {
  return line_of(elements, static_cast<T*>(elements.out), elements.out_strides, line);
}

/// `constant` is the operand's constant as a T, and must outlive the result.
template <class T>
Strided<const T> input_line(const Elements& elements, const Operand& operand, const T* constant,
                            Index line) {
  if (operand.data == nullptr) return {constant, 0};
  return line_of(elements, static_cast<const T*>(operand.data), operand.strides, line);
}

}  // namespace reel::kernels
