#pragma once

#include <reel/kernels/types.h>

#include <array>
#include <initializer_list>
#include <span>
#include <string>

namespace reel {

/// The sizes of up to kMaxRank axes. Wherever reel takes an axis, -1 is the last.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Index> sizes) : Shape(std::span(sizes.begin(), sizes.size())) {}
  explicit Shape(std::span<const Index> sizes);

  int rank() const { return rank_; }
  /// The number of elements.
  Index count() const { return count(0, rank_); }
  /// The product of the sizes from axis `first` up to, but not including, `last`.
  Index count(int first, int last) const;

  /// `axis` counted from the front. Throws if there is no such axis.
  int resolve(int axis) const;
  Index operator[](int axis) const { return sizes_[resolve(axis)]; }

  Shape with(int axis, Index size) const;
  Shape without(int axis) const;
  /// With a new axis, which is number `axis` of the result.
  Shape inserted(int axis, Index size) const;

  std::span<const Index> sizes() const { return std::span(sizes_).first(rank_); }
  /// Such as "[3, 4]".
  std::string text() const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<Index, kMaxRank> sizes_{};
  int rank_ = 0;
};

/// The shape that both stretch to: aligned at their last axes, a size of 1 or none matches any.
Shape broadcast(const Shape& a, const Shape& b);

}  // namespace reel
