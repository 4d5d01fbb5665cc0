#pragma once

#include <reel/tensor/tensor.h>

#include <span>
#include <vector>

namespace reel {

/// How a batch of sequences of different lengths shares the rows of one tensor, with no padding:
/// see kernels::Packing. Anything with a row for each sequence keeps the caller's order.
///
/// The host knows only capacities. They are exact unless the context allows spare rows.
class Layout {
 public:
  Layout() = default;
  Layout(Context& context, const std::vector<int>& lengths);

  Index rows() const { return rows_; }
  Index steps() const { return steps_; }
  Index batch() const { return batch_; }

  /// i32 [batch]
  Tensor lengths() const;

  // Indices for `gather`, with kNone where there is no such row.

  /// [rows] the sequence that each row belongs to.
  Tensor sequence_of_rows() const;
  /// [steps, batch] the row of each step of each sequence.
  Tensor padded_rows() const;
  /// [rows] each row's place in a [steps * batch] array.
  Tensor unpadded_rows() const;
  /// [batch]
  Tensor last_rows() const;
  /// [rows] each sequence backwards.
  Tensor reversed_rows() const;
  /// [rows] the row `shift` positions later in the same sequence.
  Tensor shifted_rows(Index shift) const;

  kernels::Packing packing() const;

  /// Throws, naming `what`, unless the tensor's first axis is this layout's rows.
  void expect_rows(const Tensor& tensor, std::string_view what) const;

 private:
  friend class Packer;

  Tensor row_map(kernels::RowMap map, const Shape& shape, Index shift = 0) const;

  Tensor table_;  // i32: Packing's arrays, end to end
  Index rows_ = 0, steps_ = 0, batch_ = 0;
};

/// Works out a Layout on the host, and says which row each item goes in. It keeps its memory, so
/// one Packer serves every batch without allocating.
class Packer {
 public:
  Layout arrange(Context& context, std::span<const int> lengths);

  /// The last arrangement, with its arrays on the host.
  const kernels::Packing& packing() const { return packing_; }

 private:
  std::vector<int> table_;
  kernels::Packing packing_;
};

/// Sequences of different lengths in one tensor [rows, ...].
struct Ragged {
  Tensor data;
  Layout layout;

  /// Ids or labels: i32 [rows], with kNone in spare rows.
  static Ragged from(Context& context, const std::vector<std::vector<int>>& sequences);
  /// Vectors: [rows, width]. Each sequence is given as its vectors, end to end.
  static Ragged from(Context& context, const std::vector<std::vector<double>>& sequences,
                     Index width);

  /// What `from` was given. It waits for the device.
  template <Element T = double>
  std::vector<std::vector<T>> to_vectors() const;
};

/// Sequences whose every item is a bag of ids, such as a word with its character n-grams.
struct RaggedBags {
  Tensor ids;     ///< i32 [capacity]
  Tensor starts;  ///< i32 [rows + 1] where each row's ids begin
  Layout layout;

  static RaggedBags from(Context& context,
                         const std::vector<std::vector<std::vector<int>>>& sequences);
  /// From arrays that are in the layout's order already. It pads both to the context's capacities.
  static RaggedBags upload(Context& context, const Layout& layout, std::vector<int>& ids,
                           std::vector<int>& starts);
};

}  // namespace reel
