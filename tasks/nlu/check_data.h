#pragma once

#include <reel/tasks/train/trainer.h>

namespace reel {

/// Throws for dev data that the model cannot get right, which would make the first epoch look best.
void check_dev(const Labels& known, const Labels& dev);

/// Of conflicting labels, of intents with one example, and of what looks like several intents.
void warn_of_doubtful(std::span<const Example> examples, const ModelListener& listener);

/// "1 thing" or "2 things".
std::string counted(std::size_t count, std::string_view thing);

}  // namespace reel
