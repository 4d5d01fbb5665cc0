#include "nlu/decoder.h"

#include <algorithm>

#include "slots/slot_label.h"

namespace reel {

Decoder::Decoder(const Lexicon& lexicon, const Network& network, const Network::Outputs& outputs,
                 const kernels::Packing& packing)
    : lexicon_(lexicon), packing_(packing) {
  if (network.intent_head()) intents_ = outputs.intents.value().to_vector<float>();
  if (const auto& head = network.slot_head()) {
    path_ = head->crf().decode(outputs.tags).data.to_vector<int>();
    tags_ = head->crf().marginals(outputs.tags).data.to_vector<float>();
  }
}

Reading Decoder::reading(Index seq, std::span<const Token> tokens) const {
  const Index count = lexicon_.intents.size();
  return {{intents_.begin() + seq * count, intents_.begin() + (seq + 1) * count},
          lexicon_.has_slots() ? entities(seq, tokens) : std::vector<Entity>()};
}

std::vector<Entity> Decoder::entities(Index seq, std::span<const Token> tokens) const {
  std::vector<int> path(tokens.size());
  for (Index t = 0; t < std::ssize(path); ++t) path[t] = path_[packing_.row(seq, t)];
  std::vector<Entity> found;
  for (const TokenSpan& span : lexicon_.tags.decode(path)) {
    float confidence = 1;
    for (int t = span.first; t < span.last; ++t) {
      confidence =
          std::min(confidence, tags_[packing_.row(seq, t) * lexicon_.tags.size() + path[t]]);
    }
    const Token& first = tokens[span.first];
    const Token& last = tokens[span.last - 1];
    found.push_back({span_with_label(first.start, last.end, span.label),
                     {first.text.begin(), last.text.end()},
                     confidence});
  }
  return found;
}

}  // namespace reel
