#pragma once

#include <reel/layers/losses.h>
#include <reel/tasks/train/task.h>

namespace reel {

/// Of i32 answers against i32 labels. A label of kNone is left out.
inline Accuracy accuracy_of(const char* name, const Tensor& answers, const Tensor& labels) {
  return {name, sum(equal(answers, labels) * greater(labels, kNone)), count_labelled(labels)};
}

}  // namespace reel
