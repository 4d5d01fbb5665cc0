#pragma once

#include <reel/tasks/output_guard.h>

#include <fstream>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/launcher.h"
#include "cli/progress_view.h"

namespace reel::cli {

/// What the commands that train share: outputs that are checked first, progress, the log,
/// checkpoints, and the other ranks under mpirun.
class TrainingRun {
 public:
  /// `report` is a further output, which the caller writes.
  TrainingRun(const RunOptions& options, ReadOptions reading,
              const std::filesystem::path& report = {});
  TrainingRun(const TrainingRun&) = delete;
  TrainingRun& operator=(const TrainingRun&) = delete;
  ~TrainingRun();

  /// Whether this process writes the results. Of several ranks only the first does.
  bool writes() const { return !job_ || job_->rank() == 0; }

  /// These refuse a file that is also an output.
  const ReadOptions& reading() const { return reading_; }
  Device open(const DeviceChoice& choice);

  /// Opens the log, and gives what training should tell.
  ModelListener start();
  /// The same with checkpoints and ranks, for a run that depends on nothing but `identity`.
  ModelListener start(RunIdentity identity);

  void save(const auto& model) {
    if (!writes()) return;
    model.save(options_.output);
    if (checkpoints_) checkpoints_->remove();
    view_.show("wrote " + options_.output.string());
  }

 private:
  void check_log() const;

  std::unique_ptr<MpiJob> job_ = join_job();
  RunOptions options_;
  ReadOptions reading_;
  std::string device_, precision_;
  std::ofstream log_;
  ProgressView view_;
  std::optional<Checkpoints> checkpoints_;
  std::optional<StopOnInterrupt> interrupts_;
};

}  // namespace reel::cli
