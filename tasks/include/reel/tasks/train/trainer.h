#pragma once

#include <reel/layers/optimizer.h>
#include <reel/layers/schedule.h>
#include <reel/tasks/train/task.h>

#include <functional>

namespace reel {

struct TrainOptions {
  int epochs = 10;
  /// Once the learning rate has begun to fall, training stops after this many epochs without a
  /// better dev score. 0 runs every epoch.
  int patience = 0;
  int batch = 32;
  /// Examples are sorted by length within runs of this many batches. 1 leaves them shuffled.
  int bucket = 16;
  Optimizer::Rule rule = Optimizer::Rule::adam;
  OptimizerOptions optimizer;
  Schedule schedule;
  /// What is judged and kept is an average of the weights at the epochs' ends, in which each counts
  /// this many times as much as the next. 0 keeps each epoch's own weights.
  double averaging = 0;
  std::uint64_t seed = 1;
};

struct Progress {
  int epoch, epochs;
  double done;  ///< of the whole run, from 0 to 1
  double loss;  ///< of this epoch so far
  double examples_per_second, seconds_left;
};

struct EpochReport {
  int epoch, epochs;
  double seconds;    ///< of training, with batching and without validation
  Evaluation train;  ///< averaged over the epoch's steps, so with dropout on
  std::optional<Evaluation> dev;
  bool best = false;  ///< the best on dev so far
};

class Checkpoints;
class Ranks;

/// The trainer's ties to the program around it. Each may be empty.
struct TrainListener {
  // The trainer prints nothing: it tells these. One that throws ends the run.
  std::function<void(const Progress&)> on_progress;
  std::function<void(const EpochReport&)> on_epoch;

  Checkpoints* checkpoints = nullptr;  ///< keeps the run's state, and gives back an earlier one's
  Ranks* ranks = nullptr;              ///< the processes that share each batch

  /// 1 without ranks.
  int processes() const;
};

struct ModelListener : TrainListener {
  /// Hears, a line at a time, what training decided: what it learns, holds out and keeps.
  std::function<void(const std::string&)> on_note;

  void note(const std::string& line) const {
    if (on_note) on_note(line);
  }
};

/// Thrown when the loss or the weights run away.
class Diverged : public Error {
 public:
  using Error::Error;
};

/// Trains the task's parameters, and returns the report of the epoch whose weights they are left
/// with: the best on dev, or else the last. Throws if training diverges, and the best weights on
/// dev so far are put back then too.
EpochReport train(Context& context, Task& task, const TrainOptions& options,
                  const TrainListener& listener = {});

}  // namespace reel
