#include "cli/training_run.h"

#include <reel/tasks/json.h>
#include <reel/tensor/atomic_file.h>

namespace reel::cli {
namespace {

namespace fs = std::filesystem;

/// `-o *.conll`, with the model's name forgotten, must not cost the user their first file.
void refuse_to_replace_data(const fs::path& output, const std::string& encoding) {
  std::error_code missing;
  if (!fs::is_regular_file(output, missing)) return;
  try {
    read_examples({&output, 1}, {.encoding = encoding});
  } catch (const Error&) {
    return;
  }
  throw Error("cannot write {}: it holds examples, which would be lost", output.string());
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing) ||
         fs::absolute(a).lexically_normal() == fs::absolute(b).lexically_normal();
}

}  // namespace

void refuse_to_replace(const Paths& inputs, const Paths& outputs) {
  for (const fs::path& input : inputs) {
    for (const fs::path& output : outputs) {
      if (!input.empty() && !output.empty() && same_file(input, output)) {
        throw Error("cannot write {}: it is one of the files to read", input.string());
      }
    }
  }
}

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
  refuse_to_replace_data(output_, reading_.encoding);
  refuse_to_replace_data(log_path_, reading_.encoding);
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
