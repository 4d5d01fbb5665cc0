#include "nlu/network.h"

#include <cmath>

namespace reel {
namespace {

constexpr Index kWindowRadius = 2;  // of an MLP's view of a word's neighbours

MlpOptions on_text_vectors(const Architecture& architecture, Index intents) {
  return {.input = architecture.pretrained,
          .hidden = std::vector(architecture.layers, Index{4} * architecture.hidden),
          .output = intents,
          .dropout = 0.5};
}

}  // namespace

Network::Network(Context& context, const Architecture& architecture, const Lexicon& lexicon,
                 const Regularisation& regularisation)
    : has_pretrained_(architecture.pretrained > 0),
      dropout_(regularisation.dropout),
      drop_outputs_(regularisation.drop_outputs),
      slot_weight_(regularisation.slot_weight) {
  const bool reads_words = !has_pretrained_ || lexicon.has_slots();
  if (reads_words) {
    embedding_.emplace(context, lexicon.features.known().size(), architecture.embedding,
                       EmbeddingOptions{.deviation = regularisation.embedding_deviation});
    if (has_pretrained_)
      projection_.emplace(context, architecture.pretrained, architecture.embedding);
  }
  // Above a recurrent encoder a head is one linear layer. Without one, it has the hidden layers.
  MlpOptions head{.input = architecture.embedding, .dropout = regularisation.dropout};
  if (!architecture.cell) {
    head.hidden.assign(architecture.layers, architecture.hidden);
  } else if (reads_words) {
    recurrent_.emplace(context, *architecture.cell,
                       RecurrentOptions{.input = architecture.embedding,
                                        .hidden = architecture.hidden,
                                        .layers = architecture.layers,
                                        .bidirectional = architecture.bidirectional,
                                        .dropout = regularisation.dropout,
                                        .recurrent_dropout = regularisation.recurrent_dropout,
                                        .bptt = regularisation.bptt});
    head.input = recurrent_->output_width();
  }

  if (lexicon.has_intents()) {
    head.output = lexicon.intents.size();
    intent_head_.emplace(
        context, IntentHeadOptions{
                     .mlp = has_pretrained_ ? on_text_vectors(architecture, head.output) : head,
                     .pools = architecture.bidirectional || !recurrent_,
                     .sigmoid = architecture.sigmoid && head.output == 2 && !lexicon.multi_label,
                     .multi_label = lexicon.multi_label,
                     .smoothing = regularisation.label_smoothing});
  }
  if (lexicon.has_slots()) {
    SlotHeadOptions options{.mlp = head,
                            .radius = recurrent_ ? 0 : kWindowRadius,
                            .learns_transitions = architecture.crf};
    options.mlp.input *= 2 * options.radius + 1;
    options.mlp.output = lexicon.tags.size();
    slot_head_.emplace(context, lexicon.tags, options);
  }
}

Sequence Network::read_words(Tape& tape, const Batch& batch) const {
  Sequence words = (*embedding_)(tape, batch.words);
  if (projection_) {
    const double scale = std::sqrt(static_cast<double>(batch.word_vectors.size(1)));
    const Sequence pretrained = words.with(tape.constant(batch.word_vectors * scale));
    words.data = words.data + (*projection_)(dropout_(pretrained)).data;
  }
  if (!drop_outputs_) words = dropout_(words);
  if (recurrent_) words = (*recurrent_)(words);
  return drop_outputs_ ? dropout_(words) : words;
}

Network::Outputs Network::operator()(Tape& tape, const Batch& batch) const {
  if (!has_pretrained_) return heads(read_words(tape, batch));
  return {intent_head_
              ? intent_head_->scores(dropout_(tape.constant(batch.text_vectors * kTextScale)))
              : Var(),
          slot_head_ ? slot_head_->scores(read_words(tape, batch)) : Sequence()};
}

Network::Outputs Network::heads(const Sequence& words) const {
  return {intent_head_ ? intent_head_->scores(words) : Var(),
          slot_head_ ? slot_head_->scores(words) : Sequence()};
}

Var Network::loss(const Outputs& outputs, const Batch& batch) const {
  const auto shared = [&](Var mean, Index which) {
    return batch.shares.defined() ? mean * mean.tape().constant(batch.shares.select(0, which))
                                  : mean;
  };
  Var loss;
  if (intent_head_) loss = shared(intent_head_->loss(outputs.intents, batch.intents), 0);
  if (slot_head_) {
    const Var slot_loss = slot_weight_ * shared(slot_head_->loss(outputs.tags, batch.tags), 1);
    loss = loss.defined() ? loss + slot_loss : slot_loss;
  }
  return loss;
}

Parameters Network::parameters() const {
  Parameters all;
  if (embedding_) append(all, "embedding", embedding_->parameters());
  if (projection_) append(all, "projection", projection_->parameters());
  if (recurrent_) append(all, "encoder", recurrent_->parameters());
  if (intent_head_) append(all, "intents", intent_head_->parameters());
  if (slot_head_) append(all, "slots", slot_head_->parameters());
  return all;
}

}  // namespace reel
