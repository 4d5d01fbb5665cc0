#include "cli/training_run.h"

#include <reel/tasks/json.h>
#include <reel/tensor/atomic_file.h>

namespace reel::cli {
namespace {

namespace fs = std::filesystem;

/// `-o *.conll`, with the model's name forgotten, must not cost the user their first file.
/// So a file is replaced only if it has `mark` at `offset`, as an earlier one of its `kind` has.
void refuse_unless_like(const fs::path& output, std::string_view kind, std::size_t offset,
                        std::string_view mark) {
  std::error_code missing;
  if (!fs::is_regular_file(output, missing) || fs::is_empty(output, missing)) return;
  std::string start(offset + mark.size(), ' ');
  std::ifstream(output, std::ios::binary).read(start.data(), std::ssize(start));
  if (!start.ends_with(mark))
    throw Error("cannot write {}: it is no {}, and would be lost", output.string(), kind);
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

// In safetensors, the header's length has eight bytes, and its JSON follows.
void refuse_unless_model(const fs::path& output) {
  refuse_unless_like(output, "model", 4, {"\0\0\0\0{", 5});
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
