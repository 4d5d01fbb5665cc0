#pragma once

#include <reel/tasks/train/checkpoints.h>

namespace reel::cli {

/// While this lives, Ctrl-C, SIGTERM and SIGHUP have a running trainer save and stop. At other
/// times, or when they come again a second or more later, they end the program at once.
class StopOnInterrupt {
 public:
  explicit StopOnInterrupt(Checkpoints& checkpoints);
  StopOnInterrupt(const StopOnInterrupt&) = delete;
  StopOnInterrupt& operator=(const StopOnInterrupt&) = delete;
  ~StopOnInterrupt();
};

/// Ends the program by the signal that came, if one did, so that a script around it stops too.
void end_if_interrupted();

}  // namespace reel::cli
