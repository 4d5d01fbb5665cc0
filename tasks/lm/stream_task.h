#pragma once

// A language model on one long text, by truncated BPTT. Several streams read the text side by side,
// each from its own place. A step takes the next piece of every stream, and starts from the state
// that the piece before left.

#include <reel/tasks/train/task.h>

#include "lm/language_model.h"

namespace reel {

struct Streams {
  int count;
  int piece;          ///< in tokens
  int processes = 1;  ///< that have equal parts of them

  int own() const { return count / processes; }
};

/// An example is one piece of one stream, so the trainer's batch must be the number of streams.
class StreamTask final : public Task {
 public:
  /// In each text the first token is only read, and the others are foreseen. `dev` may be empty.
  StreamTask(Context& context, const LanguageModel& model, const Streams& streams,
             std::span<const int> train, std::span<const int> dev);

  Parameters parameters() const override { return model_.parameters(); }
  std::vector<int> begin_epoch(DataRandom& random) override;
  bool keeps_order() const override { return true; }
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override;
  std::vector<Tensor> carried() const override { return carried_.tensors(); }

 private:
  Context& context_;
  const LanguageModel& model_;
  Streams streams_;
  std::span<const int> train_, dev_;
  std::vector<int> lengths_;
  Index start_ = 0;  // of this epoch's first stream
  CarriedState carried_;
  RowPacker rows_;
  LanguageModel::Batch batch_;
};

}  // namespace reel
