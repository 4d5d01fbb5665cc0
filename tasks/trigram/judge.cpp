#include "trigram/judge.h"

#include "train/batches.h"

namespace reel {
namespace {

Index input_width(const JudgeOptions& options) {
  return options.words > 0 ? options.embedding : Testimony::kClues;
}

}  // namespace

Judge::Judge(Context& context, const JudgeOptions& options)
    : options_(options),
      lstm_(context, {.input = input_width(options),
                      .hidden = options.hidden,
                      .bidirectional = true,
                      .dropout = options.dropout}),
      dropout_(options.dropout),
      output_(context, input_width(options) + lstm_.output_width(), 1) {
  if (options.words > 0) embedding_.emplace(context, options.words, options.embedding);
}

Judge::Batch Judge::upload(RowPacker& rows, const Layout& layout, const Hearing& hearing) const {
  if (!embedding_) {
    const Tensor clues =
        rows.vectors([&](int i, int at) { return hearing.testimony[i][at].clues(); });
    return {{clues, layout}, clues.slice(1, 0, 1)};
  }
  const Tensor words = rows.ids([&](int i, int at) {
    const int word = word_at(hearing.sentences[i], at);
    return word == kUnknownWord ? kNone : word;
  });
  return {{words, layout}, greater(words, kNone).unsqueeze(-1)};
}

Sequence Judge::evidence(Tape& tape, const Batch& batch) const {
  const Sequence input = embedding_ ? (*embedding_)(tape, batch.input)
                                    : Sequence{tape.constant(batch.input.data), batch.input.layout};
  const Var both = concat({input.data, dropout_(lstm_(input)).data}, -1);
  return input.with(output_(both) * tape.constant(batch.heard));
}

std::vector<std::vector<float>> Judge::evidence(Context& context, const Hearing& hearing) const {
  const std::vector<int> steps = steps_of(hearing.sentences);
  std::vector<std::vector<float>> found(steps.size());
  RowPacker rows;
  for (const std::vector<int>& chosen : batches_by_length(steps)) {
    Tape tape(context, Mode::predict);
    const Batch batch = upload(rows, rows.arrange(context, chosen, steps), hearing);
    rows.unpack(evidence(tape, batch).data.value(),
                [&](int example) -> auto& { return found[example]; });
  }
  return found;
}

Parameters Judge::parameters() const {
  Parameters all;
  if (embedding_) append(all, "embedding", embedding_->parameters());
  append(all, "lstm", lstm_.parameters());
  append(all, "output", output_.parameters());
  return all;
}

}  // namespace reel
