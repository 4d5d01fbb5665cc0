#pragma once

#include <reel/tasks/train/task.h>

#include "qa/parts.h"

namespace reel {

/// Questions about examples, for the trainer. An epoch asks each example all that it has an answer
/// to, and a few of the many that it has none to.
class QaTask final : public Task {
 public:
  /// Keeps references to both, and sets the questions' shifts.
  QaTask(QaParts& parts, std::span<const Example> examples);

  /// What the last epoch asked.
  std::span<const std::vector<int>> asked() const { return ids_; }

  Parameters parameters() const override;
  std::vector<int> begin_epoch(DataRandom& random) override;
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override { return std::nullopt; }

 private:
  void ask_intents(const Example& example, std::span<const Piece> pieces, DataRandom& random);
  void ask_slots(const Example& example, std::span<const Piece> pieces, DataRandom& random);
  void add(Query query, int start, int end);

  QaParts& parts_;
  std::span<const Example> examples_;
  std::vector<std::vector<int>> ids_;
  std::vector<std::array<int, 2>> answers_;
  std::vector<int> lengths_;
  RowPacker rows_;
  EncoderParts::Batch batch_;
  Tensor batch_answers_;
};

}  // namespace reel
