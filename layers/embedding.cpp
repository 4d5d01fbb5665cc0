#include <reel/layers/embedding.h>

#include <numbers>

namespace reel {

// Uniform values within sqrt(3) have a standard deviation of 1.
Embedding::Embedding(Context& context, Index count, Index width, const EmbeddingOptions& options)
    : table_(Parameter::uniform(context, {count, width}, options.deviation * std::numbers::sqrt3,
                                Parameter::Updates::by_rows)),
      combine_(options.combine) {}

Var Embedding::operator()(Tape& tape, const Tensor& ids) const {
  return gather(tape.use(table_), ids);
}

Sequence Embedding::operator()(Tape& tape, const Ragged& ids) const {
  expect_shape(ids.data, {ids.layout.rows()}, "Embedding: the tensor of ids");
  return {(*this)(tape, ids.data), ids.layout};
}

Sequence Embedding::operator()(Tape& tape, const RaggedBags& bags) const {
  expect_shape(bags.starts, {bags.layout.rows() + 1}, "Embedding: the tensor of bags' starts");
  return {(*this)(tape, bags.ids, bags.starts), bags.layout};
}

Var Embedding::operator()(Tape& tape, const Tensor& ids, const Tensor& starts) const {
  return gather(tape.use(table_), Lookup{ids, starts, combine_});
}

}  // namespace reel
