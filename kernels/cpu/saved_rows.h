#pragma once

// How the CPU lays out what a recurrent layer keeps for its backward pass.

#include "cpu/product.h"
#include "cpu/team.h"
#include "shared/cast.h"

namespace reel::kernels {

/// What one direction keeps for the backward pass. A slice's rows lie together, in the order that
/// it visits them: step t of the reverse direction holds each sequence's t-th row from the end.
/// Both directions then see a batch that only shrinks, and share all the code below.
struct Saved {
  Index gate_row;     // a little over a row of gates, so that rows fall in different cache sets
  float* gates;       // [rows, gate_row] x U + b, then the gates' values, then z's gradients
  float* x;           // [rows, input]
  float* previous_h;  // [rows, hidden] masked
  float* c;           // [rows, hidden]

  static Index row_of_gates(const RecurrentArgs& args) { return round_up(args.z_width(), 16) + 16; }
  static Index size_of_rows(const RecurrentArgs& args, Index width) {
    return round_up(args.packing.rows * width, 16);
  }
  static Index size(const RecurrentArgs& args) {
    return size_of_rows(args, row_of_gates(args)) + size_of_rows(args, args.input) +
           (has_memory(args.cell) ? 2 : 1) * size_of_rows(args, args.hidden);
  }

  Saved(const RecurrentArgs& args, int direction)
      : gate_row(row_of_gates(args)),
        gates(as<float>(args.saved) + direction * size(args)),
        x(gates + size_of_rows(args, gate_row)),
        previous_h(x + size_of_rows(args, args.input)),
        c(previous_h + size_of_rows(args, args.hidden)) {}

  View z() const { return {gates, gate_row}; }
};

/// Where a slice's rows are among those that its direction saves.
class SliceRows {
 public:
  SliceRows(const Packing& packing, int direction, Range ranks)
      : packing_(packing), direction_(direction), ranks_(ranks) {
    for (Index rank = 0; rank < ranks.end; ++rank) {
      (rank < ranks.begin ? first_ : count_) += packing.lengths[packing.order[rank]];
    }
  }

  Index first() const { return first_; }
  Index count() const { return count_; }
  Index sequences() const { return ranks_.size(); }

  /// How many of its sequences have a step t. They are its first ones.
  Index active(Index t) const {
    return t >= 0 && t < packing_.steps ? active_among(packing_, ranks_, t) : 0;
  }
  Index sequence(Index i) const { return packing_.order[ranks_.begin + i]; }
  /// The row of x and y that its i-th sequence meets at step t.
  Index batch_row(Index i, Index t) const { return packing_.row(sequence(i), t, direction_); }

  /// Calls `visit(saved row, batch row)` for each.
  template <class F>
  void for_each(const F& visit) const {
    for (Index t = 0, row = first_; active(t) > 0; ++t) {
      for (Index i = 0; i < active(t); ++i) visit(row++, batch_row(i, t));
    }
  }

 private:
  const Packing& packing_;
  int direction_;
  Range ranks_;
  Index first_ = 0, count_ = 0;
};

}  // namespace reel::kernels
