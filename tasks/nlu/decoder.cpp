#include "nlu/decoder.h"

#include <algorithm>

namespace reel {

Decoder::Decoder(const Lexicon& lexicon, const Network& network, const Network::Outputs& outputs,
                 const kernels::Packing& packing)
    : lexicon_(lexicon), packing_(packing) {
  if (network.intent_head()) intents_ = softmax(outputs.intents.value()).to_vector<float>();
  if (const auto& head = network.slot_head()) {
    path_ = head->crf().decode(outputs.tags).data.to_vector<int>();
    tags_ = head->crf().marginals(outputs.tags).data.to_vector<float>();
  }
}

Prediction Decoder::prediction(Index seq, std::string_view text,
                               std::span<const Token> tokens) const {
  Prediction result{.text = std::string(text)};
  if (const Index count = lexicon_.intents.size(); count > 0) {
    result.ranking =
        rank_intents(lexicon_.intents, std::span(intents_).subspan(seq * count, count));
    if (tokens.empty()) fall_back(result.ranking);
  }
  if (lexicon_.has_slots()) result.entities = entities(seq, tokens);
  return result;
}

std::vector<Entity> Decoder::entities(Index seq, std::span<const Token> tokens) const {
  std::vector<int> path(tokens.size());
  for (Index t = 0; t < std::ssize(path); ++t) path[t] = path_[packing_.row(seq, t)];
  std::vector<Entity> found;
  for (TokenSpan& span : lexicon_.tags.decode(path)) {
    float confidence = 1;
    for (int t = span.first; t < span.last; ++t) {
      confidence =
          std::min(confidence, tags_[packing_.row(seq, t) * lexicon_.tags.size() + path[t]]);
    }
    const Token& first = tokens[span.first];
    const Token& last = tokens[span.last - 1];
    found.push_back({{first.start, last.end, std::move(span.label)},
                     {first.text.begin(), last.text.end()},
                     confidence});
  }
  return found;
}

}  // namespace reel
