#pragma once

#include <reel/tasks/train/trainer.h>

#include "encoder/encoder_parts.h"

namespace reel {

/// An encoder and some texts with intents, for the trainer. The loss is contrastive: it draws each
/// text's vector towards the centres of its own intents and away from all the others. Pairs of
/// texts would do the same, but a batch then meets only the intents that it holds.
class ContrastTask final : public Task {
 public:
  /// Takes the examples that have an intent.
  ContrastTask(EncoderParts& encoder, std::span<const Example> examples);

  Index size() const { return std::ssize(ids_); }

  Parameters parameters() const override;
  std::vector<int> begin_epoch(DataRandom& /*random*/) override { return lengths_; }
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override { return std::nullopt; }

 private:
  /// [examples, intents] each one's share of each intent.
  Tensor targets_of(std::span<const int> examples) const;

  EncoderParts& encoder_;
  std::vector<std::vector<int>> ids_, intents_;
  std::vector<int> lengths_;
  std::optional<Parameter> centres_;  // [intents, width]
  RowPacker rows_;
  EncoderParts::Batch batch_;
  Tensor targets_;
};

void fine_tune(EncoderParts& encoder, std::span<const Example> examples, std::uint64_t seed,
               const ModelListener& listener);

}  // namespace reel
