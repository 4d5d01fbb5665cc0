#pragma once

#include <reel/tasks/data/read.h>
#include <reel/tasks/nlu/model.h>

#include <fstream>
#include <iterator>

#include "support/paths.h"

namespace reel {

inline std::vector<Example> read_one(const std::filesystem::path& path) {
  return read_examples({&path, 1});
}

inline std::filesystem::path sample_folder(const char* split) {
  return source_path("docs/sample") / split;
}

inline std::vector<Example> sample(const char* split) { return read_one(sample_folder(split)); }

/// A narrow network, so that tests are quick even under the sanitizers.
inline Settings small(int epochs, std::string_view preset = "default") {
  Settings settings = Settings::preset(preset);
  settings.architecture.embedding = 32;
  settings.architecture.hidden = 32;
  settings.training.optimizer.learning_rate = 0.02;
  settings.epochs = epochs;
  return settings;
}

inline std::string contents(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

}  // namespace reel
