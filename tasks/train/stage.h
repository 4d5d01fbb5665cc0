#pragma once

#include <reel/tasks/train/checkpoints.h>
#include <reel/tasks/train/trainer.h>

namespace reel {

/// How far one call of the trainer has come. Its random choices follow from this and the seed.
struct Bookmark {
  std::vector<EpochReport> reports;  ///< of the epochs that are over
  Index batch = 0;                   ///< the next, in the epoch after those
  double seconds = 0;                ///< that this epoch has taken
  Index steps = 0;
  double first_loss = 0;
  bool finished = false;
};

/// The rest of its state, on the device.
struct TrainerTensors {
  std::vector<Tensor> common;  ///< the same on every rank
  std::vector<Tensor> own;     ///< of the same shapes on every rank
};

/// One call of the trainer, among its run's checkpoints. Without any, this does nothing. With
/// ranks, all make the same calls, and only rank 0 needs to see the files.
class Stage {
 public:
  using Tensors = std::function<TrainerTensors()>;

  Stage(Context& context, const TrainListener& listener, Tensors tensors);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// Where an earlier run left off, or else the start.
  Bookmark resume();
  /// After that, puts back its tensors and its random stream. Later calls do nothing.
  void restore();

  /// Between steps: saves if it is time to, and throws Stopped if that was asked for.
  void offer(const Bookmark& bookmark);
  /// The same once the weights are final.
  void finish(const Bookmark& bookmark);

 private:
  /// Agrees on what to do with the other ranks, and does it.
  void act(const Bookmark& bookmark, bool save, bool stop);
  void save(const Bookmark& bookmark);
  /// The common tensors, then room for each rank's own.
  std::vector<Tensor> stored(const TrainerTensors& tensors) const;

  Context& context_;
  Checkpoints* checkpoints_;
  Ranks* ranks_;
  int rank_, count_, number_;
  Tensors tensors_;
  std::optional<int> step_to_restore_;
  std::optional<Index> bytes_;  // of a checkpoint, roughly
};

}  // namespace reel
