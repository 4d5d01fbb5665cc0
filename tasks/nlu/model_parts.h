#pragma once

#include <reel/tasks/nlu/model.h>

#include "nlu/decision.h"

namespace reel {

/// What a Model is.
struct ModelParts {
  ModelParts(const Device& device, const Settings& settings, Lexicon learned, bool loading = false)
      : architecture(settings.architecture),
        lexicon(std::move(learned)),
        context(device, {.seed = settings.training.seed, .spare_rows = true, .loading = loading}),
        network(context, architecture, lexicon, settings.regularisation) {
    architecture.multi_label = lexicon.multi_label;
    architecture.linear = architecture.linear && lexicon.has_intents();
  }

  Architecture architecture;
  Lexicon lexicon;
  Context context;  ///< made the weights, and trains them; each Predictor has its own
  Network network;
  Decision decision;
  std::vector<EpochReport> history;
};

}  // namespace reel
