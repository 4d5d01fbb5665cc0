#pragma once

#include <reel/tasks/train/identity.h>
#include <reel/tensor/safetensors.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <future>

namespace reel {

struct CheckpointOptions {
  /// With none, nothing is kept, as on ranks other than 0.
  std::filesystem::path folder;
  RunIdentity identity;  ///< a checkpoint with another is refused
  std::string device;    ///< its name. One from another is resumed, with a warning
  bool resume = false;
  /// Without that, an earlier run's checkpoint is removed if it holds less work than this, and is
  /// otherwise an error.
  double seconds_worth_keeping = 60;
  std::function<void(const std::string&)> note;  ///< hears what is resumed, removed or not saved
  /// They are spaced to take a hundredth of the time, within these bounds.
  double least_seconds = 1, most_seconds = 60;
};

/// Where the front ends keep them: beside the model, with ".checkpoint" after its name.
std::filesystem::path checkpoint_folder(std::filesystem::path model);

/// Thrown by a trainer that was asked to stop, once it has saved its state.
class Stopped : public Error {
 public:
  using Error::Error;
};

/// The checkpoints of one run, which may call the trainer several times. To resume, a program makes
/// the same calls again: each takes up its own saved state, or returns at once if it had finished.
class Checkpoints {
 public:
  /// Throws if the folder holds a checkpoint that can be neither resumed nor removed.
  explicit Checkpoints(CheckpointOptions options);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints();

  /// Asks the trainer to save and throw Stopped. False if none is running, or it was asked before.
  /// A signal handler may call this.
  bool ask_to_stop();

  /// Whether there is anything to resume. A signal handler may call this too.
  bool hold_work() const { return hold_work_; }

  /// For when the run has ended well. The folder goes when this object does.
  void remove();

 private:
  friend class Stage;

  using Clock = std::chrono::steady_clock;
  using Bytes = std::vector<std::uint8_t>;
  enum class Activity { idle, training, stopping };

  std::filesystem::path file_of(int stage) const;
  /// Makes and locks the folder. False if another run has it.
  bool claim_folder();
  void take_over(const std::vector<std::filesystem::path>& files);
  double seconds_of_work() const;

  // The rest is for Stage.

  /// Gives its number.
  int begin_stage();
  bool must_stop() const { return activity_ == Activity::stopping; }
  /// Whether it must stop. It can no longer be asked to.
  bool end_stage() { return activity_.exchange(Activity::idle) == Activity::stopping; }
  bool has_work_to_keep() const { return seconds_of_work() >= options_.least_seconds; }
  /// Runs `action`. Its failure is a warning, as training can do without a checkpoint.
  void forgiving(FunctionRef<> action);

  /// For a state of so many bytes.
  bool is_due(Index bytes);
  /// Returns once the tensors are copied. The file takes its name when the disk has it all.
  void write(int stage, const Bytes& bookmark, std::span<const Tensor> tensors);
  /// Until the last is on the disk. Throws if it could not be written.
  void wait();
  /// Nothing, if the stage has no file to resume.
  Bytes read_bookmark(int stage) const;
  void read_tensors(int stage, std::span<const Tensor> tensors) const;

  CheckpointOptions options_;
  std::shared_ptr<const void> lock_;  // on the folder
  bool is_locked_out_ = false;
  int stages_ = 0;
  std::atomic<bool> hold_work_ = false;
  std::atomic<Activity> activity_ = Activity::idle;
  Clock::time_point start_ = Clock::now(), last_write_ = start_;
  double earlier_seconds_ = 0;      // of the runs that this one resumes
  std::optional<double> cost_;      // the seconds that the last took
  std::future<double> committing_;  // gives the processor time that it took
};

}  // namespace reel
