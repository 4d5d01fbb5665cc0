#pragma once

#include <reel/tasks/nlu/model.h>

#include "nlu/network.h"

namespace reel {

/// What a Model is.
struct ModelParts {
  ModelParts(const Device& device, const Settings& settings, Lexicon learned)
      : architecture(settings.architecture),
        lexicon(std::move(learned)),
        context(device, {.seed = settings.training.seed, .spare_rows = true}),
        network(context, architecture, lexicon, settings.regularisation) {}

  Architecture architecture;
  Lexicon lexicon;
  Context context;  ///< made the weights, and trains them; each Predictor has its own
  Network network;
};

}  // namespace reel
