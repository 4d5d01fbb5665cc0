#include "python/training.h"

#include <reel/tasks/output_guard.h>
#include <reel/tasks/train/checkpoints.h>
#include <reel/tensor/atomic_file.h>

#include <thread>

namespace reel::python {
namespace {

void check(const TrainingJob& job) {
  job.recipe.check(!job.dev.paths.empty());
  if (job.teacher.empty() != job.unlabelled.empty())
    throw Error("teacher and unlabelled need each other");
  if (job.resume && !job.checkpoints) throw Error("resume needs an output, and checkpoints");
  refuse_to_replace({job.teacher}, {job.output});
  refuse_unless_model(job.output);
  const AtomicFile can_be_written(job.output);
}

/// An encoder's pass over the data has no steps to tell of, but shares out a part at a time.
Device watched(const Device& device, const std::function<void()>& watch) {
  Device::Driver driver = device.driver();
  driver.share = [=, caller = std::this_thread::get_id()](Index parts, FunctionRef<Index> job) {
    if (std::this_thread::get_id() == caller) watch();
    device.driver().share(parts, job);
  };
  return Device(std::move(driver));
}

}  // namespace

ReadOptions ExampleSource::reading(ReadOptions given) const {
  if (listed) {
    given.format = "jsonl";
    given.encoding = "UTF-8";
  }
  return given;
}

void run_training(const TrainingJob& job, ModelListener listener,
                  const std::function<void()>& watch) {
  check(job);
  const Device device = watched(choose_device(job.device), watch);
  Lessons lessons{
      read_dataset(job.data.paths, job.data.reading(job.reading)),
      read_examples(job.dev.paths, reading_beside(job.dev.reading(job.reading), "dev"))};
  prepare_lessons(job.recipe, job.reading, lessons, listener);
  if (!job.teacher.empty()) {
    add_taught(*load_predictor(job.teacher, device), job.unlabelled, job.reading, lessons.data,
               listener);
  }
  const Maker maker(job.recipe, job.reading, lessons.data,
                    job.data.listed ? "" : job.data.paths.front(),
                    [&](const std::string&, Index, Index) { watch(); });
  std::optional<Checkpoints> checkpoints;
  if (job.checkpoints) {
    RunIdentity identity = maker.identity(lessons.data, lessons.dev);
    identity.add_platform(job.device.precision, 1);
    listener.checkpoints =
        &checkpoints.emplace(CheckpointOptions{.folder = checkpoint_folder(job.output),
                                               .identity = std::move(identity),
                                               .device = device.name(),
                                               .resume = job.resume,
                                               .note = listener.on_note});
  }
  // An interrupt, or an error in the user's function, waits for the trainer to save.
  std::exception_ptr interrupt;
  const auto patient = [&](const auto& call) {
    return [&, call](const auto& news) {
      try {
        if (!interrupt) call(news);
      } catch (...) {
        if (!checkpoints || !checkpoints->ask_to_stop()) throw;
        interrupt = std::current_exception();
      }
    };
  };
  listener.on_progress = patient([&](const Progress&) { watch(); });
  listener.on_epoch = patient(listener.on_epoch);
  try {
    std::visit([&](const auto& model) { model.save(job.output); },
               maker.make(device, std::move(lessons.data), lessons.dev, listener));
  } catch (const Stopped&) {
    std::rethrow_exception(interrupt);
  }
  if (checkpoints) checkpoints->remove();
}

}  // namespace reel::python
