#include "nlu/network.h"

namespace reel {
namespace {

constexpr Index kWindowRadius = 2;  // of an MLP's view of a word's neighbours

}  // namespace

Network::Network(Context& context, const Architecture& architecture, const Lexicon& lexicon,
                 const Regularisation& regularisation)
    : embedding_(context, lexicon.features.known().size(), architecture.embedding,
                 {.deviation = regularisation.embedding_deviation}),
      dropout_(regularisation.dropout),
      drop_outputs_(regularisation.drop_outputs),
      slot_weight_(regularisation.slot_weight) {
  // Above a recurrent encoder a head is one linear layer. Without one, it has the hidden layers.
  MlpOptions head{.input = architecture.embedding, .dropout = regularisation.dropout};
  if (!architecture.cell) {
    head.hidden.assign(architecture.layers, architecture.hidden);
  } else {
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
                     .mlp = head,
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

Network::Outputs Network::operator()(Tape& tape, const RaggedBags& bags) const {
  Sequence words = embedding_(tape, bags);
  if (!drop_outputs_) words = dropout_(words);
  if (recurrent_) words = (*recurrent_)(words);
  return heads(drop_outputs_ ? dropout_(words) : words);
}

Network::Outputs Network::heads(const Sequence& words) const {
  return {intent_head_ ? intent_head_->scores(words) : Var(),
          slot_head_ ? slot_head_->scores(words) : Sequence()};
}

Var Network::loss(const Outputs& outputs, const Batch& batch) const {
  Var loss;
  if (intent_head_) loss = intent_head_->loss(outputs.intents, batch.intents);
  if (slot_head_) {
    const Var slot_loss = slot_weight_ * slot_head_->loss(outputs.tags, batch.tags);
    loss = loss.defined() ? loss + slot_loss : slot_loss;
  }
  return loss;
}

Parameters Network::parameters() const {
  Parameters all;
  append(all, "embedding", embedding_.parameters());
  if (recurrent_) append(all, "encoder", recurrent_->parameters());
  if (intent_head_) append(all, "intents", intent_head_->parameters());
  if (slot_head_) append(all, "slots", slot_head_->parameters());
  return all;
}

}  // namespace reel
