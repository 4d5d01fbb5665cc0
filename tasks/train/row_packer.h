#pragma once

#include <reel/tensor/ragged.h>

#include <algorithm>
#include <span>
#include <vector>

namespace reel {

/// Moves values between examples on the host and the rows of one ragged batch. It keeps its
/// buffers, so that once it is warm, uploading allocates nothing.
class RowPacker {
 public:
  /// Starts a batch of the `chosen` examples.
  const Layout& arrange(Context& context, std::span<const int> chosen,
                        std::span<const int> lengths) {
    context_ = &context;
    chosen_.assign_range(chosen);
    ints_.clear();
    for (const int example : chosen) ints_.push_back(lengths[example]);
    return layout_ = packer_.arrange(context, ints_);
  }

  /// i32 [rows] of `id(example, position)`, with kNone in spare rows.
  template <class F>
  Tensor ids(const F& id) {
    ints_.assign(layout_.rows(), kNone);
    for_each_row([&](Index row, int example, int at) { ints_[row] = id(example, at); });
    return Tensor::from(*context_, {layout_.rows()}, ints_);
  }

  /// [rows, width] of the std::array that `vector(example, position)` gives; spare rows are zeros.
  template <class F>
  Tensor vectors(const F& vector) {
    const Index width = std::tuple_size_v<decltype(vector(0, 0))>;
    floats_.assign(layout_.rows() * width, 0);
    for_each_row([&](Index row, int example, int at) {
      std::ranges::copy(vector(example, at), &floats_[row * width]);
    });
    return Tensor::from(*context_, {layout_.rows(), width}, floats_);
  }

  /// Appends each row's value to `list_of(example)`, in order. It waits for the device.
  template <class F>
  void unpack(const Tensor& rows, const F& list_of) const {
    const std::vector<float> values = rows.to_vector<float>();
    for_each_row(
        [&](Index row, int example, int /*at*/) { list_of(example).push_back(values[row]); });
  }

 private:
  template <class F>
  void for_each_row(const F& visit) const {
    const kernels::Packing& packing = packer_.packing();
    for (Index row = 0; row < packing.used_rows(); ++row) {
      visit(row, chosen_[packing.sequence[row]], packing.position[row]);
    }
  }

  Context* context_ = nullptr;
  Packer packer_;
  Layout layout_;
  std::vector<int> chosen_, ints_;
  std::vector<float> floats_;
};

}  // namespace reel
