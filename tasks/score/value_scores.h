#pragma once

#include <reel/tasks/score/scores.h>

namespace reel {

/// Adds `value_accuracy`, `frame_f1` and the `value_mistakes`, where the data has values. If the
/// data has frames in place of spans, the table of slots counts those.
void score_values(std::span<const Example> gold, std::span<const Answer> answers, Scores& scores);

}  // namespace reel
