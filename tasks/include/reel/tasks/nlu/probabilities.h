#pragma once

#include <reel/tasks/nlu/model.h>

namespace reel {

/// [texts, intents] the probability of each of `model.intents()`, of which a prediction ranks only
/// the best ten. Nothing falls back. Throws for a model without intents.
std::vector<float> intent_probabilities(const Model& model,
                                        std::span<const std::string_view> texts);

}  // namespace reel
