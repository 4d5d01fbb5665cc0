#pragma once

#include <array>
#include <optional>

#include "nlu/augmenter.h"
#include "nlu/model_parts.h"

namespace reel {

struct NluData {
  std::span<const Example> train;
  std::span<const Example> dev;  ///< may be empty
  bool dev_in_lexicon = false;   ///< the lexicon was learned from dev too, as it was held out later
  std::span<const Example> spares;  ///< values for augmentation to swap in
  VectorCache* vectors = nullptr;   ///< for a model with a pretrained encoder
};

/// Intents and slots, alone or together, as the trainer sees them.
class NluTask final : public Task {
 public:
  /// Keeps a reference to the dev examples.
  NluTask(std::shared_ptr<ModelParts> parts, const NluData& data,
          const std::optional<Augmentation>& augmentation);

  Parameters parameters() const override { return parts_->network.parameters(); }
  std::vector<int> begin_epoch(DataRandom& random) override;
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override;
  double weigh(std::span<const int> own, std::span<const int> whole) override;

  /// Of each dev example, by the network as it is now. Adds their mean loss to `loss`.
  std::vector<Reading> read_dev(double& loss);

 private:
  std::shared_ptr<ModelParts> parts_;
  Sentences train_, dev_;
  std::span<const Example> dev_examples_;
  std::optional<Augmenter> augmenter_;
  const Sentences* epoch_ = &train_;
  Batcher batcher_;
  Batch batch_;
  std::array<Accuracy, 2> accuracies_;
};

}  // namespace reel
