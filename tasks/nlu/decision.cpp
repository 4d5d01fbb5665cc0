#include "nlu/decision.h"

#include <algorithm>

namespace reel {

double bounded_log_odds(double probability) {
  constexpr double kEdge = 1e-4;  // nearer to 1, fp32's rounding would show
  return std::log((probability + kEdge) / (1 + kEdge - std::min(probability, 1.0)));
}

float topic_level(float closeness, const Votes& votes) {
  return closeness + 0.15F * std::ranges::max(votes.linear);
}

Prediction Decision::predict(const Lexicon& lexicon, std::string_view text,
                             std::span<const Token> tokens, Reading reading) const {
  Prediction result{.text = std::string(text), .entities = std::move(reading.entities)};
  for (Entity& entity : result.entities) {
    entity.value = lexicon.synonyms.value_of(entity.span.label, entity.value);
    entity.confidence = probability_of(slots.log_odds(bounded_log_odds(entity.confidence)));
  }
  std::erase_if(result.entities,
                [&](const Entity& entity) { return entity.confidence < least_span; });
  if (!lexicon.has_intents()) return result;

  Votes votes{.network = std::move(reading.intents)};
  if (linear) votes.linear = linear->margins(tokens);
  const std::vector<float> probabilities = blend.probabilities(votes, lexicon.multi_label);

  const bool has_centres = !centres.sums.empty() && !reading.vector.empty();
  const float closeness = has_centres ? centres.closeness(reading.vector) : -1;
  // A pretrained encoder knows words that the examples lack.
  const bool is_gibberish =
      tokens.empty() || (linear && closeness < kLeastRelated && !linear->terms.recognises(tokens) &&
                         !lexicon.has_marks(text, tokens));
  if (is_gibberish) result.entities.clear();
  double level = floor;
  if (linear) level = has_centres ? topic_level(closeness, votes) : std::ranges::max(votes.linear);
  rank(result, lexicon.intents, probabilities, !is_gibberish && level >= floor,
       lexicon.multi_label ? std::optional(threshold) : std::nullopt);
  return result;
}

}  // namespace reel
