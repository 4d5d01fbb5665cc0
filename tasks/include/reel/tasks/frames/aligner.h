#pragma once

// Weak supervision: finds which words express the values of examples that have only a frame.
// docs/weak-supervision.md gives the model.

#include <reel/tasks/predictor.h>

namespace reel {

/// Gives each example that has a frame the spans that most likely express it, and clears the frame.
/// Examples that have spans already keep them, and are learned from too. Their order does not
/// matter. The listener hears how many values had no words.
void align_frames(std::span<Example> examples, const ModelListener& listener = {});

/// The aligner's own HMM as a tagger of new text. It is the baseline that a network, trained on the
/// aligned examples, has to beat.
std::unique_ptr<TextPredictor> aligner_alone(Dataset data, const ModelListener& listener = {});

}  // namespace reel
