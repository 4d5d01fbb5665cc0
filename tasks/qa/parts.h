#pragma once

#include <reel/tasks/qa/qa_model.h>

#include "qa/pointer.h"
#include "slots/slot_values.h"

namespace reel {

/// Labels of one kind, each with its question.
struct Questions {
  std::vector<std::string> labels, texts;
  /// Training asks only some of the questions whose answer is no. This, added to the log odds of an
  /// answer, makes up for that.
  double shift = 0;
};

/// What a QaModel is.
struct QaParts {
  Pointer pointer;
  Questions intents, slots;
  std::optional<double> threshold;  ///< if a text has any number of intents
  SlotValues slot_values;
};

}  // namespace reel
