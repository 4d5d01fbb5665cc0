#pragma once

// Scoring a model on a user's examples, with the warnings that go with it.

#include <reel/tasks/data/read.h>
#include <reel/tasks/predictor.h>

namespace reel {

/// The options given, with what the model needs of its test data.
ReadOptions reading_for(const TextPredictor& model, ReadOptions reading);

/// Tells `reading.warn` if dates are to be scored against the local clock.
void check_dated(std::span<const Example> examples, const ReadOptions& reading);

/// The model's scores. `reading.warn` hears of undated examples, and of labels new to the model.
Scores assess(TextPredictor& model, std::span<const Example> examples, const ReadOptions& reading);

}  // namespace reel
