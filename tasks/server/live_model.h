#pragma once

#include <mutex>

#include "predictor_factory.h"

namespace reel::server {

/// A model that follows its file. A request that has begun ends on the model that it began with.
class LiveModel {
 public:
  struct Status {
    std::string file;
    Labels labels;
    int loads = 0;
    std::string error;  ///< why the file, as it is now, is not the model in use
  };

  /// Throws if the file holds no model that predicts.
  LiveModel(std::filesystem::path path, Device device);

  /// Any number of threads may call these.
  std::vector<Prediction> predict(std::span<const std::string_view> texts,
                                  std::optional<Moment> now);
  Status status() const;

  /// For one thread. Returns whether the status has changed.
  bool reload_if_changed();

 private:
  struct Loaded {
    PredictorFactory make;
    std::vector<std::unique_ptr<TextPredictor>> idle;
  };
  /// Device, inode, size and time of change. All zero if there is no file.
  using Stamp = std::array<std::int64_t, 5>;

  Stamp stamp() const;
  void load();

  std::filesystem::path path_;
  Device device_;
  Stamp seen_;
  unsigned looks_ = 0;
  mutable std::mutex mutex_;  // of what follows, and of each Loaded's `idle`
  std::shared_ptr<Loaded> loaded_;
  Status status_;
};

}  // namespace reel::server
