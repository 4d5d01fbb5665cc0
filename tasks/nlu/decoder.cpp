#include "nlu/decoder.h"

#include <reel/tensor/math.h>

#include <algorithm>

#include "slots/slot_label.h"

namespace reel {

Decoder::Decoder(const Lexicon& lexicon, const Network& network, const Network::Outputs& outputs,
                 const kernels::Packing& packing)
    : lexicon_(lexicon), packing_(packing) {
  if (network.intent_head()) intents_ = outputs.intents.value().to_vector<float>();
  const auto& head = network.slot_head();
  if (!head) return;
  if (head->learns_transitions()) {
    const auto [path, marginals] = head->crf().decode_with_marginals(outputs.tags);
    path_ = path.data.to_vector<int>();
    tags_ = marginals.data.to_vector<float>();
    return;
  }
  // Each tag is a softmax of its own, so the best of each are the best path, if the rules allow it.
  const Tensor& scores = outputs.tags.data.value();
  tags_ = softmax(scores).to_vector<float>();
  path_ = max(scores, -1).index.to_vector<int>();
  if (!keeps_the_rules()) path_ = head->crf().decode(outputs.tags).data.to_vector<int>();
}

bool Decoder::keeps_the_rules() const {
  for (Index row = 0; row < packing_.used_rows(); ++row) {
    const Index t = packing_.position[row];
    const int before = t > 0 ? path_[packing_.row(packing_.sequence[row], t - 1)] : kNone;
    if (!lexicon_.tags.may_follow(before, path_[row])) return false;
  }
  return true;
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
    found.push_back(
        {.span = span_with_label(tokens[span.first].start, tokens[span.last - 1].end, span.label),
         .confidence = confidence});
  }
  return found;
}

}  // namespace reel
