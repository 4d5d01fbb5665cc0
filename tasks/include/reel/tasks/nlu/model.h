#pragma once

#include <reel/kernels/device.h>
#include <reel/tasks/nlu/settings.h>
#include <reel/tasks/predictor.h>
#include <reel/tasks/text_trace.h>

#include <filesystem>
#include <memory>
#include <span>

namespace reel {

class ModelFile;
struct ModelParts;

/// A trained intent and slot model. It never changes, so copies and threads may share it.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}
  explicit Model(const ModelFile& file);

  static Model load(const std::filesystem::path& path, const Device& device = Device::cpu());
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  const Architecture& architecture() const;
  const std::vector<std::string>& intents() const;
  std::vector<std::string> slot_types() const;
  /// How its training went, without the times.
  const std::vector<EpochReport>& history() const;

  /// The gradients are those of the loss, were its own answer the right one. Throws for an MLP.
  TextTrace trace(std::string_view text) const;

  /// A Predictor, as any kind of model gives one.
  std::unique_ptr<TextPredictor> predictor() const;

  const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
};

/// Shares many texts among the device's threads.
class Predictor final : public TextPredictor {
 public:
  explicit Predictor(Model model);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor() override;

  Labels labels() const override;
  std::vector<EpochReport> history() const override;

 private:
  class Worker;

  std::vector<Prediction> recognise(std::span<const std::string_view> texts) override;
  const SlotValues* slot_values() const override;

  Model model_;
  std::vector<std::unique_ptr<Worker>> workers_;  // one for each of the device's threads in use
};

/// Learns intents, slots or both, whichever the examples have. Their order does not matter. Without
/// settings, it takes the default preset for these examples.
Model train_model(const Device& device, std::vector<Example> examples,
                  std::vector<Example> dev = {}, const std::optional<Settings>& given = {},
                  const ModelListener& listener = {}, const Hints& hints = {});

}  // namespace reel
