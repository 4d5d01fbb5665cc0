#include "nlu/decision.h"

#include <algorithm>

namespace reel {

double bounded_log_odds(double probability) {
  constexpr double kEdge = 1e-4;  // nearer to 1, fp32's rounding would show
  return std::log((probability + kEdge) / (1 + kEdge - std::min(probability, 1.0)));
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
  result.ranking = rank_intents(lexicon.intents, probabilities);

  const bool is_gibberish = tokens.empty() || (linear && !linear->terms.recognises(tokens) &&
                                               !lexicon.has_marks(text, tokens));
  if (is_gibberish) result.entities.clear();
  bool matches = !is_gibberish && result.ranking.front().name != kOutOfScope;
  if (lexicon.multi_label) {
    const auto above =
        std::ranges::count_if(probabilities, [&](float p) { return matches && p > threshold; });
    result.intents = rank_intents(lexicon.intents, probabilities, static_cast<int>(above));
    std::erase_if(*result.intents, [](const RankedIntent& own) { return own.name == kOutOfScope; });
    matches = above > 0;
  } else if (linear) {
    matches = matches && std::ranges::max(votes.linear) >= floor;
  }
  if (!matches) fall_back(result.ranking);
  return result;
}

}  // namespace reel
