#pragma once

#include <reel/tasks/output_guard.h>

#include <fstream>

#include "cli/commands.h"
#include "cli/progress_view.h"

namespace reel::cli {

/// What the commands that train share: outputs that are checked first, progress, and the log.
class TrainingRun {
 public:
  /// `log` may be empty.
  TrainingRun(std::filesystem::path output, std::filesystem::path log, ReadOptions reading);

  /// These refuse a file that is also an output.
  const ReadOptions& reading() const { return reading_; }

  /// Opens the log, and gives what training should tell.
  ModelListener start();

  void save(const auto& model) {
    model.save(output_);
    view_.show("wrote " + output_.string());
  }

 private:
  void check_log() const;

  std::filesystem::path output_, log_path_;
  ReadOptions reading_;
  std::ofstream log_;
  ProgressView view_;
};

}  // namespace reel::cli
