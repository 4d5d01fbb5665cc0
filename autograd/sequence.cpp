#include <reel/autograd/sequence.h>

namespace reel {
namespace {

Var pick_rows(const Sequence& sequence, const Tensor& rows) {
  sequence.layout.expect_rows(sequence.data.value(), "a sequence's data");
  return gather(sequence.data, rows);
}

}  // namespace

Sequence Sequence::from_padded(Var padded, const Layout& layout) {
  const Shape& shape = padded.shape();
  if (shape.rank() != 3 || shape[1] != layout.batch()) {
    throw Error("padded sequences have shape {}, but must be [steps, {}, width]", shape.text(),
                layout.batch());
  }
  return {gather(reshape(padded, {shape[0] * shape[1], shape[2]}), layout.unpadded_rows()), layout};
}

Var Sequence::padded() const { return pick_rows(*this, layout.padded_rows()); }
Var Sequence::last() const { return pick_rows(*this, layout.last_rows()); }
Sequence Sequence::reversed() const { return with(pick_rows(*this, layout.reversed_rows())); }
Sequence Sequence::shifted(Index shift) const {
  return with(pick_rows(*this, layout.shifted_rows(shift)));
}

void Sequence::expect_width(Index expected, std::string_view layer) const {
  layout.expect_rows(data.value(), layer);
  if (data.shape() != Shape{layout.rows(), expected}) {
    throw Error("{} takes vectors of {}, but was given rows {}", layer, expected,
                data.shape().text());
  }
}

}  // namespace reel
