#pragma once

#include <reel/tasks/train/task.h>

#include "lm/sentences.h"

namespace reel {

/// A language model of both ways and its sentences, for the trainer. The losses are in nats a word,
/// averaged over both ways.
class SentenceTask final : public Task {
 public:
  SentenceTask(Context& context, const LanguageModel& model, std::span<const WordIds> train,
               std::span<const WordIds> dev)
      : context_(context), model_(model), train_(train), dev_(dev), lengths_(rows_of(train)) {}

  Parameters parameters() const override { return model_.parameters(); }
  std::vector<int> begin_epoch(DataRandom& /*random*/) override { return lengths_; }
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override;
  double weigh(std::span<const int> own, std::span<const int> whole) override;

 private:
  Context& context_;
  const LanguageModel& model_;
  std::span<const WordIds> train_, dev_;
  std::vector<int> lengths_;
  RowPacker rows_;
  LanguageModel::Batch batch_;
};

}  // namespace reel
