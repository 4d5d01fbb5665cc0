#include "data/limits.h"
#include "nlu/model_parts.h"

namespace reel {

TextTrace Model::trace(std::string_view text) const {
  const Network& network = parts_->network;
  if (!network.encoder()) throw Error("this model is an MLP, which has no steps to trace");
  TextTrace found{.network = "the encoder", .objective = "the loss of its own answer"};
  Sentences sentences;
  BagCache bags;
  for (const Token& token : parts_->lexicon.encode(text, sentences, bags)) {
    found.tokens.emplace_back(token.text);
  }
  check_trace_length(found.tokens.size());

  Context context(parts_->context.device());
  std::optional<VectorCache> vectors = parts_->new_cache(context);
  if (vectors) attach_vectors(*vectors, {&text, 1}, sentences);
  Tape tape(context, Mode::trace);
  Batch batch = Batcher().upload(context, sentences, std::array{0});
  const Network::Outputs outputs = network(tape, batch);
  if (const auto& head = network.intent_head()) batch.intents = head->answers(outputs.intents);
  if (const auto& head = network.slot_head()) batch.tags = head->crf().decode(outputs.tags).data;
  tape.backward(network.loss(outputs, batch));
  found.passes = reel::trace(tape);
  return found;
}

}  // namespace reel
