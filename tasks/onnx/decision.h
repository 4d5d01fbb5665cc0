#pragma once

// All that comes after an intent and slot model's network, as nlu/decision.h and nlu/decoder.h have
// it.

#include "models.h"

namespace reel::onnx {

/// Adds the outputs for intents, from the network's scores [intents] and, if the model has a
/// pretrained encoder, the text's vector. Returns whether the text is more than gibberish.
Wire decide_intents(const ModelParts& model, const Wire& scores, const Wire& vector,
                    const Wire& has_words);

/// Adds the outputs for slots, from the network's scores [words, tags].
void decide_spans(const ModelParts& model, const Wire& scores, const Wire& makes_sense);

}  // namespace reel::onnx
