#pragma once

#include <array>
#include <optional>

#include "nlu/augmenter.h"
#include "nlu/model_parts.h"

namespace reel {

/// Intents and slots, alone or together, as the trainer sees them.
class NluTask final : public Task {
 public:
  /// Keeps a reference to `dev`, which may be empty.
  NluTask(std::shared_ptr<ModelParts> parts, std::span<const Example> examples,
          std::span<const Example> dev, const std::optional<Augmentation>& augmentation);

  Parameters parameters() const override { return parts_->network.parameters(); }
  std::vector<int> begin_epoch(DataRandom& random) override;
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override;

 private:
  double dev_loss();

  std::shared_ptr<ModelParts> parts_;
  Sentences train_, dev_;
  std::span<const Example> dev_examples_;
  std::optional<Augmenter> augmenter_;
  const Sentences* epoch_ = &train_;
  Predictor predictor_;
  Batcher batcher_;
  Batch batch_;
  std::array<Accuracy, 2> accuracies_;
};

}  // namespace reel
