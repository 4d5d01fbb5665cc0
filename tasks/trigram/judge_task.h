#pragma once

#include <reel/tasks/score/calibration.h>
#include <reel/tasks/train/task.h>

#include <functional>

#include "trigram/judge.h"

namespace reel {

/// The first `real` sentences are real, and the rest fake.
struct Trial {
  Hearing hearing;
  std::size_t real = 0;
};

/// A judge and its sentences, for the trainer. Fakes are free, so they change from epoch to epoch.
class JudgeTask final : public Task {
 public:
  /// Appends an epoch's fakes.
  using AddFakes = std::function<void(Hearing&, DataRandom&)>;

  JudgeTask(Context& context, const Judge& judge, Hearing real, AddFakes add_fakes, Trial dev);

  Parameters parameters() const override { return judge_.parameters(); }
  std::vector<int> begin_epoch(DataRandom& random) override;
  std::uint64_t upload(std::span<const int> examples) override;
  StepResult step(Tape& tape) override;
  std::optional<Evaluation> validate() override;

  std::vector<Forecast> dev_margins() const;

 private:
  Context& context_;
  const Judge& judge_;
  AddFakes add_fakes_;
  Trial train_, dev_;
  std::vector<int> steps_, is_real_;
  RowPacker rows_;
  Judge::Batch batch_;
  Tensor labels_;
  Accuracy accuracy_;
};

}  // namespace reel
