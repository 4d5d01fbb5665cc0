#pragma once

#include <reel/tasks/train/trainer.h>

namespace reel {

/// Trains with these options, and tells this listener.
using Run = std::function<void(const TrainOptions&, const TrainListener&)>;

/// For data that has no dev part of its own. `held_out` trains with some of it as dev. Then
/// `on_all` makes a short run at a falling rate, which learns that too without undoing the rest.
/// The listener hears of the two as one.
void train_then_close(const TrainOptions& options, const ModelListener& listener,
                      const Run& held_out, const Run& on_all);

}  // namespace reel
