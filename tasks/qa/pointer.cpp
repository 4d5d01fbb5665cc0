#include "qa/pointer.h"

#include <reel/layers/losses.h>

#include <ranges>

#include "train/batches.h"

namespace reel {

Pointer::Pointer(std::shared_ptr<EncoderParts> encoder)
    : encoder_(std::move(encoder)), head_(encoder_->context, encoder_->width(), 2) {}

void Pointer::start_from(const std::filesystem::path& folder) const {
  if (EncoderParts::load_head(folder, "qa_outputs", head_)) return;
  for (const auto& [name, parameter] : head_.parameters()) {
    parameter.adopt(Tensor::uniform(encoder_->context, parameter.value().shape(), 0.02));
  }
}

Query Pointer::query(std::string_view question, std::span<const Piece> text) const {
  const WordPieces& pieces = encoder_->pieces;
  Query query{pieces.framed(pieces.cut(question))};
  const int closing = query.ids.back();
  const auto add = [&](std::span<const Piece> more) {
    const auto place = static_cast<int>(query.ids.size());
    query.ids.append_range(more | std::views::transform(&Piece::id));
    return place;
  };
  query.yes = add(pieces.cut("yes."));
  query.no = add(pieces.cut("no."));
  const Index room = encoder_->options.network.positions - std::ssize(query.ids) - 1;
  if (room < 1) throw Error("the question {:?} leaves no room for a text", question);
  query.text = add(text.first(std::min(room, std::ssize(text))));
  query.end = add({});
  query.ids.push_back(closing);
  return query;
}

Sequence Pointer::scores(Tape& tape, const EncoderParts::Batch& batch) const {
  return head_(encoder_->network(tape, batch.ids, batch.positions));
}

std::vector<std::array<std::vector<float>, 2>> Pointer::scores(
    Context& context, std::span<const std::vector<int>> sequences) const {
  const std::vector<int> lengths = lengths_of(sequences);
  std::vector<std::array<std::vector<float>, 2>> found(sequences.size());
  RowPacker rows;
  for (const std::vector<int>& chosen : batches_by_length(lengths, EncoderParts::kBatchRows)) {
    Tape tape(context, Mode::predict);
    const Tensor both =
        scores(tape, EncoderParts::upload(rows, rows.arrange(context, chosen, lengths), sequences))
            .data.value();
    for (const int side : {0, 1})
      rows.unpack(both.select(1, side), [&](int i) -> auto& { return found[i][side]; });
  }
  return found;
}

Var Pointer::loss(const Sequence& scores, const Tensor& answers) {
  constexpr double kNever = -1e30;
  const Tensor beyond =
      equal(scores.layout.padded_rows(), kNone).transpose() * kNever;  // [batch, steps]
  return cross_entropy(transpose(scores.padded(), 0, 2) + scores.data.tape().constant(beyond),
                       answers);
}

Parameters Pointer::parameters() const {
  Parameters all;
  append(all, "pointer", head_.parameters());
  return all;
}

}  // namespace reel
