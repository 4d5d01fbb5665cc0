#include "cli/training_run.h"

#include <reel/tasks/json.h>
#include <reel/tensor/atomic_file.h>

#include "cli/output.h"
#include "model_file.h"

namespace reel::cli {

namespace fs = std::filesystem;

TrainingRun::TrainingRun(const RunOptions& options, ReadOptions reading, const fs::path& report)
    : options_(writes() ? options : RunOptions{.checkpoints = options.checkpoints}),
      reading_(std::move(reading)) {
  keep_quiet(!writes());
  reading_.on_file = [this, report](const fs::path& input) {
    refuse_to_replace({input}, {options_.output, options_.log, report});
  };
  if (!writes()) return;
  const AtomicFile can_be_written(options_.output);
  refuse_other_weights(options_.output);
  const auto keep_apart = [](const fs::path& a, const fs::path& b, std::string_view both) {
    if (!a.empty() && !b.empty() && same_file(a, b))
      throw Error("{} both name {}", both, a.string());
  };
  keep_apart(options_.log, options_.output, "--log and -o");
  keep_apart(report, options_.output, "--report and -o");
  keep_apart(report, options_.log, "--report and --log");
}

TrainingRun::~TrainingRun() { keep_quiet(false); }

Device TrainingRun::open(const DeviceChoice& choice) {
  precision_ = choice.precision;
  Device device = choose_device(job_ ? for_rank(choice, *job_) : choice);
  device_ = device.name();
  return device;
}

ModelListener TrainingRun::start(RunIdentity identity) {
  identity.add_platform(precision_, job_ ? job_->count() : 1);
  if (!options_.checkpoints) identity.add("--no-checkpoints", "given");
  if (job_) {
    expect_same_run(*job_, identity);
    say(fmt::format("{} ranks share each batch", job_->count()));
  }
  refuse_unless_model(options_.output);
  if (options_.checkpoints) {
    interrupts_.emplace(checkpoints_.emplace(
        CheckpointOptions{.folder = writes() ? checkpoint_folder(options_.output) : "",
                          .identity = std::move(identity),
                          .device = device_,
                          .resume = options_.resume,
                          .note = [this](const std::string& line) { view_.show(line); }}));
  }
  ModelListener listener = start();
  listener.checkpoints = checkpoints_ ? &*checkpoints_ : nullptr;
  listener.ranks = job_.get();
  return listener;
}

ModelListener TrainingRun::start() {
  if (!writes()) return {};
  refuse_unless_model(options_.output);
  refuse_unless_like(options_.log, "log", 0, R"({"epoch":)");
  if (!options_.log.empty()) log_.open(options_.log);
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
    throw Error("cannot write {}: {}", options_.log.string(),
                std::generic_category().message(errno));
}

}  // namespace reel::cli
