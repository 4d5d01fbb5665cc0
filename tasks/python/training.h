#pragma once

#include <reel/tasks/choose_device.h>
#include <reel/tasks/recipe.h>

namespace reel::python {

/// Where examples come from.
struct ExampleSource {
  std::vector<std::filesystem::path> paths;
  bool listed = false;  ///< the package wrote a list's items there, as JSON Lines

  /// The user's options, less those that are only for their own files.
  ReadOptions reading(ReadOptions given) const;
};

struct TrainingJob {
  ExampleSource data, dev;
  std::filesystem::path output, teacher;
  std::vector<std::filesystem::path> unlabelled;
  Recipe recipe;
  ReadOptions reading;
  DeviceChoice device;
  bool checkpoints = true, resume = false;
};

/// Checks the options and the output, trains, and writes the model. It calls `watch` often, on this
/// thread, and ends if that throws.
void run_training(const TrainingJob& job, ModelListener listener,
                  const std::function<void()>& watch);

}  // namespace reel::python
