#include "cli/training_run.h"

#include <reel/tasks/json.h>
#include <reel/tensor/atomic_file.h>

namespace reel::cli {

namespace fs = std::filesystem;

TrainingRun::TrainingRun(fs::path output, fs::path log, ReadOptions reading)
    : output_(std::move(output)), log_path_(std::move(log)), reading_(std::move(reading)) {
  reading_.on_file = [this](const fs::path& input) {
    refuse_to_replace({input}, {output_, log_path_});
  };
  const AtomicFile can_be_written(output_);
  if (!log_path_.empty() && same_file(log_path_, output_))
    throw Error("--log and -o both name {}", log_path_.string());
}

ModelListener TrainingRun::start() {
  refuse_unless_model(output_);
  refuse_unless_like(log_path_, "log", 0, R"({"epoch":)");
  if (!log_path_.empty()) log_.open(log_path_);
  check_log();
  ModelListener listener = view_.listener();
  listener.on_epoch = [this](const EpochReport& report) {
    view_.show(report);
    if (log_.is_open()) log_ << to_json(report) << '\n' << std::flush;
    check_log();
  };
  return listener;
}

void TrainingRun::check_log() const {
  if (!log_)
    throw Error("cannot write {}: {}", log_path_.string(), std::generic_category().message(errno));
}

}  // namespace reel::cli
