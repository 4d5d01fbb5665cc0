#pragma once

#include <reel/autograd/ops.h>
#include <reel/tensor/ragged.h>

namespace reel {

/// A batch of sequences of vectors on a tape: what Ragged is to Tensor, this is to Var.
struct Sequence {
  Var data;  ///< [rows, width]
  Layout layout;

  /// From [steps, batch, width]. What lies beyond a sequence's length is ignored.
  static Sequence from_padded(Var padded, const Layout& layout);

  Index width() const { return data.size(-1); }
  /// Other rows, in the same layout.
  Sequence with(Var rows) const { return {rows, layout}; }
  Ragged value() const { return {data.value(), layout}; }

  /// [steps, batch, width], with zeros beyond each sequence's length.
  Var padded() const;
  /// [batch, width] each sequence's own last vector, or zeros if it is empty.
  Var last() const;
  /// Each sequence backwards, from its own last vector.
  Sequence reversed() const;
  /// At each position, the vector `shift` positions later, or zeros beyond either end.
  Sequence shifted(Index shift) const;

  /// Throws, naming `layer`, unless `data` is [rows, width].
  void expect_width(Index expected, std::string_view layer) const;
};

}  // namespace reel
