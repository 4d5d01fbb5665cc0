#pragma once

#include <reel/tasks/train/trainer.h>

#include "frames/hmm.h"

namespace reel::frames {

struct Alignment {
  Corpus corpus;
  Hmm hmm;
};

/// As `align_frames`, and gives what it learned.
Alignment align(std::span<Example> examples, const ModelListener& listener);

}  // namespace reel::frames
