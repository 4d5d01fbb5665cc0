#include <reel/tasks/nlu/probabilities.h>

#include <algorithm>

#include "nlu/model_parts.h"

namespace reel {

std::vector<float> intent_probabilities(const Model& model,
                                        std::span<const std::string_view> texts) {
  const ModelParts& parts = model.parts();
  const Lexicon& lexicon = parts.lexicon;
  if (!lexicon.has_intents()) throw Error("this model has no intents");
  Sentences sentences;
  BagCache bags;
  std::vector<std::vector<Token>> tokens;
  for (const std::string_view text : texts) tokens.push_back(lexicon.encode(text, sentences, bags));

  Context context(parts.context.device());
  std::optional<VectorCache> vectors = parts.new_cache(context);
  if (vectors) attach_vectors(*vectors, texts, sentences);
  Batcher batcher;
  const Index intents = lexicon.intents.size();
  std::vector<float> all(texts.size() * intents);
  for (const std::vector<int>& chosen : batches_in_order(sentences)) {
    Tape tape(context, Mode::predict);
    const Network::Outputs outputs =
        parts.network(tape, batcher.upload(context, sentences, chosen));
    const Decoder decoder(lexicon, parts.network, outputs, batcher.packing());
    for (Index seq = 0; seq < std::ssize(chosen); ++seq) {
      const int i = chosen[seq];
      Votes votes{.network = decoder.reading(seq, tokens[i]).intents};
      if (parts.decision.linear) votes.linear = parts.decision.linear->margins(tokens[i]);
      std::ranges::copy(parts.decision.blend.probabilities(votes, lexicon.multi_label),
                        all.begin() + i * intents);
    }
  }
  return all;
}

}  // namespace reel
