#include <fmt/format.h>
#include <reel/kernels/error.h>
#include <reel/tensor/shape.h>

#include <algorithm>

namespace reel {
namespace {

// Far beyond any memory, and small enough that a count of bytes cannot overflow.
constexpr double kMaxCount = 0x1p48;

}  // namespace

Shape::Shape(std::span<const Index> sizes) : rank_(static_cast<int>(sizes.size())) {
  if (rank_ > kMaxRank) throw Error("a tensor has at most {} axes, not {}", kMaxRank, rank_);
  std::ranges::copy(sizes, sizes_.begin());
  double count = 1;
  for (const Index size : sizes) {
    if (size < 0) throw Error("shape {} has a negative size", text());
    count *= static_cast<double>(std::max(size, Index{1}));
  }
  if (count > kMaxCount) throw Error("shape {} is too large", text());
}

Index Shape::count(int first, int last) const {
  Index count = 1;
  for (int axis = first; axis < last; ++axis) count *= sizes_[axis];
  return count;
}

int Shape::resolve(int axis) const {
  if (axis < -rank_ || axis >= rank_) throw Error("shape {} has no axis {}", text(), axis);
  return axis < 0 ? axis + rank_ : axis;
}

Shape Shape::with(int axis, Index size) const {
  auto changed = sizes_;
  changed[resolve(axis)] = size;
  return Shape(std::span(changed).first(rank_));
}

Shape Shape::without(int axis) const {
  auto changed = sizes_;
  std::shift_left(changed.begin() + resolve(axis), changed.end(), 1);
  return Shape(std::span(changed).first(rank_ - 1));
}

Shape Shape::inserted(int axis, Index size) const {
  std::array<Index, kMaxRank + 1> changed{};
  const int at = Shape(std::span(changed).first(rank_ + 1)).resolve(axis);
  for (int i = 0; i < rank_; ++i) changed[i < at ? i : i + 1] = sizes_[i];
  changed[at] = size;
  return Shape(std::span(changed).first(rank_ + 1));
}

std::string Shape::text() const { return fmt::format("[{}]", fmt::join(sizes(), ", ")); }

Shape broadcast(const Shape& a, const Shape& b) {
  if (a == b) return a;
  Shape result = a.rank() >= b.rank() ? a : b;
  for (int axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) {
    if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) {
      throw Error("shapes {} and {} do not broadcast together", a.text(), b.text());
    }
    result = result.with(axis, a[axis] == 1 ? b[axis] : a[axis]);
  }
  return result;
}

}  // namespace reel
