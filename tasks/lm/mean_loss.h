#pragma once

#include "lm/language_model.h"

namespace reel {

/// The mean of -log P over a text's tokens, but for the first, which is only read.
double mean_loss(const LanguageModel& model, Context& context, std::span<const int> text);

}  // namespace reel
