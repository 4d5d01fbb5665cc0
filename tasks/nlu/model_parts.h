#pragma once

#include <reel/tasks/nlu/model.h>

#include "encoder/vector_cache.h"
#include "nlu/decision.h"

namespace reel {

/// What a Model is.
struct ModelParts {
  ModelParts(const Device& device, const Settings& settings, Lexicon learned, bool loading = false,
             std::shared_ptr<const EncoderParts> encoder = nullptr)
      : architecture(settings.architecture),
        pretrained(std::move(encoder)),
        lexicon(std::move(learned)),
        context(device, {.seed = settings.training.seed, .spare_rows = true, .loading = loading}),
        network(context, architecture, lexicon, settings.regularisation) {
    architecture.multi_label = lexicon.multi_label;
    architecture.linear = architecture.linear && lexicon.has_intents();
  }

  /// Nothing without a pretrained encoder.
  std::optional<VectorCache> new_cache(Context& through) const {
    if (!pretrained) return std::nullopt;
    return VectorCache(*pretrained, through,
                       lexicon.has_slots() ? std::optional(lexicon.splitting) : std::nullopt);
  }

  Architecture architecture;
  std::shared_ptr<const EncoderParts> pretrained;  ///< or null
  Lexicon lexicon;
  Context context;  ///< made the weights, and trains them; each Predictor has its own
  Network network;
  Decision decision;
  std::vector<EpochReport> history;
};

}  // namespace reel
