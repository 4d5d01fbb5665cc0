#include "python/training.h"

#include <reel/tasks/output_guard.h>
#include <reel/tensor/atomic_file.h>

namespace reel::python {
namespace {

void check(const TrainingJob& job) {
  job.recipe.check(!job.dev.paths.empty());
  if (job.teacher.empty() != job.unlabelled.empty())
    throw Error("teacher and unlabelled need each other");
  refuse_to_replace({job.teacher}, {job.output});
  refuse_unless_model(job.output);
  const AtomicFile can_be_written(job.output);
}

}  // namespace

ReadOptions ExampleSource::reading(ReadOptions given) const {
  if (listed) {
    given.format = "jsonl";
    given.encoding = "UTF-8";
  }
  return given;
}

void run_training(const TrainingJob& job, const ModelListener& listener,
                  const DownloadListener& on_download) {
  check(job);
  const Device device = choose_device(job.device);
  Lessons lessons{
      read_dataset(job.data.paths, job.data.reading(job.reading)),
      read_examples(job.dev.paths, reading_beside(job.dev.reading(job.reading), "dev"))};
  prepare_lessons(job.recipe, job.reading, lessons, listener);
  if (!job.teacher.empty()) {
    add_taught(*load_predictor(job.teacher, device), job.unlabelled, job.reading, lessons.data,
               listener);
  }
  const Maker maker(job.recipe, job.reading, lessons.data,
                    job.data.listed ? "" : job.data.paths.front(), on_download);
  std::visit([&](const auto& model) { model.save(job.output); },
             maker.make(device, std::move(lessons.data), lessons.dev, listener));
}

}  // namespace reel::python
