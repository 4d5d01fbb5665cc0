#pragma once

#include <reel/tasks/data/read.h>

namespace reel {

/// Makes each text its `spoken_words`, and drops, with a warning, those that have none.
void make_spoken(std::vector<Example>& examples, const ReadOptions& options);

}  // namespace reel
