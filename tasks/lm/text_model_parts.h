#pragma once

#include "lm/alphabet.h"
#include "lm/language_model.h"

namespace reel {

/// What a TextModel is.
struct TextModelParts {
  TextModelParts(const Device& device, const ContextOptions& use, Alphabet known,
                 std::vector<int> class_of, const LanguageModelOptions& options)
      : alphabet(std::move(known)),
        context(device, use),
        network(context, std::move(class_of), options) {}

  Alphabet alphabet;
  Context context;  ///< made the weights, and trains them; each use has its own
  LanguageModel network;
};

}  // namespace reel
