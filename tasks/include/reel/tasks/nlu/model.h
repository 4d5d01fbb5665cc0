#pragma once

#include <reel/kernels/device.h>
#include <reel/tasks/nlu/prediction.h>
#include <reel/tasks/nlu/settings.h>
#include <reel/tasks/score/scores.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

namespace reel {

struct ModelParts;

/// A trained intent and slot model. It never changes, so copies and threads may share it.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}

  static Model load(const std::filesystem::path& path, const Device& device = Device::cpu());
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  const Architecture& architecture() const;
  const std::vector<std::string>& intents() const;
  std::vector<std::string> slot_types() const;

  const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
};

/// One thread's working memory for a model. Each thread that predicts makes its own.
class Predictor {
 public:
  explicit Predictor(Model model);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  /// These throw on text that is not UTF-8, or is over the limit of 20,000 tokens.
  Prediction predict(std::string_view text);
  std::vector<Prediction> predict(std::span<const std::string_view> texts);

  /// Throws if the examples have nothing that the model predicts.
  Scores evaluate(std::span<const Example> examples);

 private:
  struct Workspace;

  Model model_;
  std::unique_ptr<Workspace> workspace_;
};

struct ModelListener : TrainListener {
  /// Hears, a line at a time, what training decided: what it learns, holds out and keeps.
  std::function<void(const std::string&)> on_note;
};

/// Learns intents, slots or both, whichever the examples have. Their order does not matter.
Model train_model(const Device& device, std::vector<Example> examples,
                  std::vector<Example> dev = {}, const Settings& settings = Settings::preset(),
                  const ModelListener& listener = {});

}  // namespace reel
