#include <reel/tensor/ragged.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace reel {
namespace {

/// Where each of Packing's arrays starts in a layout's table.
struct Sections {
  Index offsets = 0, lengths, rank, order, sequence, position, size;

  Sections(Index rows, Index steps, Index batch)
      : lengths(steps + 1),
        rank(lengths + batch),
        order(rank + batch),
        sequence(order + batch),
        position(sequence + rows),
        size(position + rows) {}
};

kernels::Packing packing_in(const int* table, Index rows, Index steps, Index batch) {
  const Sections at(rows, steps, batch);
  return {rows,
          steps,
          batch,
          table + at.offsets,
          table + at.lengths,
          table + at.rank,
          table + at.order,
          table + at.sequence,
          table + at.position};
}

template <class Items>
std::vector<int> lengths_of(const std::vector<Items>& sequences, Index width = 1) {
  std::vector<int> lengths;
  for (const Items& sequence : sequences) {
    if (width < 1 || std::ssize(sequence) % width != 0) {
      throw Error("sequence {} has {} values, which do not make vectors of {}", lengths.size(),
                  sequence.size(), width);
    }
    lengths.push_back(static_cast<int>(std::ssize(sequence) / width));
  }
  return lengths;
}

template <class T>
Ragged pack(Context& context, const std::vector<std::vector<T>>& sequences, Index width, T spare) {
  Packer packer;
  const Layout layout = packer.arrange(context, lengths_of(sequences, width));
  const kernels::Packing& packing = packer.packing();
  std::vector<T> values(layout.rows() * width, spare);
  for (Index row = 0; row < packing.used_rows(); ++row) {
    std::copy_n(sequences[packing.sequence[row]].begin() + packing.position[row] * width, width,
                values.begin() + row * width);
  }
  return {Tensor::from(context, {layout.rows(), width}, values), layout};
}

}  // namespace

Layout Packer::arrange(Context& context, std::span<const int> lengths) {
  Index total = 0;
  Index longest = 0;
  for (const int length : lengths) {
    if (length < 0) throw Error("a sequence cannot have length {}", length);
    total += length;
    longest = std::max<Index>(longest, length);
  }
  if (total > std::numeric_limits<int>::max() / 2)
    throw Error("{} rows are too many for a batch", total);
  Layout layout;
  layout.rows_ = context.capacity(total);
  layout.steps_ = context.capacity(longest);
  layout.batch_ = std::ssize(lengths);

  const Sections at(layout.rows_, layout.steps_, layout.batch_);
  table_.reserve(std::bit_ceil<std::size_t>(at.size));  // or it would grow for each larger batch
  table_.assign(at.size, kNone);
  int* table = table_.data();
  std::ranges::copy(lengths, table + at.lengths);
  const std::span order(table + at.order, lengths.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](int seq) { return std::pair(-lengths[seq], seq); });
  for (int rank = 0; rank < layout.batch_; ++rank) table[at.rank + order[rank]] = rank;

  int row = 0;
  for (int step = 0; step <= layout.steps_; ++step) {
    table[at.offsets + step] = row;
    for (Index rank = 0; rank < layout.batch_ && lengths[order[rank]] > step; ++rank, ++row) {
      table[at.sequence + row] = order[rank];
      table[at.position + row] = step;
    }
  }
  packing_ = packing_in(table, layout.rows_, layout.steps_, layout.batch_);
  layout.table_ = Tensor::from(context, {at.size}, table_);
  return layout;
}

Layout::Layout(Context& context, const std::vector<int>& lengths)
    : Layout(Packer().arrange(context, lengths)) {}

kernels::Packing Layout::packing() const {
  return packing_in(table_.ints(), rows_, steps_, batch_);
}

Tensor Layout::lengths() const {
  const Sections at(rows_, steps_, batch_);
  return table_.slice(0, at.lengths, at.lengths + batch_);
}

Tensor Layout::sequence_of_rows() const {
  const Sections at(rows_, steps_, batch_);
  return table_.slice(0, at.sequence, at.sequence + rows_);
}

Tensor Layout::padded_rows() const { return row_map(kernels::RowMap::padded, {steps_, batch_}); }
Tensor Layout::unpadded_rows() const { return row_map(kernels::RowMap::unpadded, {rows_}); }
Tensor Layout::last_rows() const { return row_map(kernels::RowMap::last, {batch_}); }
Tensor Layout::reversed_rows() const { return row_map(kernels::RowMap::reversed, {rows_}); }
Tensor Layout::shifted_rows(Index shift) const {
  return row_map(kernels::RowMap::shifted, {rows_}, shift);
}

Tensor Layout::row_map(kernels::RowMap map, const Shape& shape, Index shift) const {
  Tensor out = Tensor::empty(table_.context(), shape, DType::i32);
  table_.context().backend().row_map({map, packing(), out.ints(), shift});
  return out;
}

void Layout::expect_rows(const Tensor& tensor, std::string_view what) const {
  if (tensor.rank() == 0 || tensor.size(0) != rows_) {
    throw Error("{} has shape {}, but its sequences have {} rows", what, tensor.shape().text(),
                rows_);
  }
  table_.on(tensor.context());  // throws if the two are on different devices
}

Ragged Ragged::from(Context& context, const std::vector<std::vector<int>>& sequences) {
  const Ragged column = pack(context, sequences, 1, kNone);
  return {column.data.select(1, 0), column.layout};
}

Ragged Ragged::from(Context& context, const std::vector<std::vector<double>>& sequences,
                    Index width) {
  return pack(context, sequences, width, 0.0);
}

template <Element T>
std::vector<std::vector<T>> Ragged::to_vectors() const {
  layout.expect_rows(data, "a ragged tensor");
  const std::vector<T> values = data.to_vector<T>();
  const std::vector<int> owners = layout.sequence_of_rows().to_vector<int>();
  const Index width = data.shape().without(0).count();
  std::vector<std::vector<T>> sequences(layout.batch());
  for (Index row = 0; row < layout.rows() && owners[row] != kNone; ++row) {
    std::vector<T>& sequence = sequences[owners[row]];
    sequence.insert(sequence.end(), values.begin() + row * width,
                    values.begin() + (row + 1) * width);
  }
  return sequences;
}

template std::vector<std::vector<float>> Ragged::to_vectors() const;
template std::vector<std::vector<double>> Ragged::to_vectors() const;
template std::vector<std::vector<int>> Ragged::to_vectors() const;

RaggedBags RaggedBags::from(Context& context,
                            const std::vector<std::vector<std::vector<int>>>& sequences) {
  Packer packer;
  const Layout layout = packer.arrange(context, lengths_of(sequences));
  const kernels::Packing& packing = packer.packing();
  std::vector<int> ids;
  std::vector<int> starts = {0};
  for (Index row = 0; row < packing.used_rows(); ++row) {
    const std::vector<int>& bag = sequences[packing.sequence[row]][packing.position[row]];
    ids.append_range(bag);
    starts.push_back(static_cast<int>(ids.size()));
  }
  return upload(context, layout, ids, starts);
}

RaggedBags RaggedBags::upload(Context& context, const Layout& layout, std::vector<int>& ids,
                              std::vector<int>& starts) {
  starts.resize(layout.rows() + 1, static_cast<int>(ids.size()));
  ids.resize(context.capacity(std::ssize(ids)), kNone);
  return {Tensor::from(context, {std::ssize(ids)}, ids),
          Tensor::from(context, {std::ssize(starts)}, starts), layout};
}

}  // namespace reel
