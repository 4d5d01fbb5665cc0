#include "nlu/decision.h"

#include <algorithm>

namespace reel {

double bounded_log_odds(double probability) {
  return std::log((probability + kOddsEdge) / (1 + kOddsEdge - std::min(probability, 1.0)));
}

std::vector<float> topic_levels(std::vector<float> cosines, std::span<const float> margins) {
  for (std::size_t i = 0; i < cosines.size(); ++i) cosines[i] += kMarginInLevel * margins[i];
  return cosines;
}

Prediction Decision::predict(const Lexicon& lexicon, std::string_view text,
                             std::span<const Token> tokens, Reading reading) const {
  Prediction result{.text = std::string(text), .entities = std::move(reading.entities)};
  for (Entity& entity : result.entities) {
    entity.confidence = probability_of(slots.log_odds(bounded_log_odds(entity.confidence)));
  }
  std::erase_if(result.entities,
                [&](const Entity& entity) { return entity.confidence < least_span; });
  if (!lexicon.has_intents()) return result;

  Votes votes{.network = std::move(reading.intents)};
  if (linear) votes.linear = linear->margins(tokens);
  const std::vector<float> probabilities = blend.probabilities(votes, lexicon.multi_label);

  const std::vector<float> cosines =
      reading.vector.empty() ? std::vector<float>() : centres.cosines({reading.vector});
  // A pretrained encoder knows words that the examples lack.
  const bool is_related =
      std::ranges::any_of(cosines, [](float own) { return own >= kLeastRelated; });
  const bool is_gibberish =
      tokens.empty() || (linear && !is_related && !linear->terms.recognises(tokens) &&
                         !lexicon.has_marks(text, tokens));
  if (is_gibberish) result.entities.clear();
  double level = linear ? std::ranges::max(votes.linear) : floor;
  if (linear && !cosines.empty()) {
    level = topic_levels(
        cosines, votes.linear)[std::ranges::max_element(probabilities) - probabilities.begin()];
  }
  rank(result, lexicon.intents, probabilities, !is_gibberish && level >= floor,
       lexicon.multi_label ? std::optional(threshold) : std::nullopt);
  return result;
}

}  // namespace reel
