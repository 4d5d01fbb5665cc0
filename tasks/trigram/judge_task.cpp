#include "trigram/judge_task.h"

#include <reel/layers/pooling.h>

#include "train/accuracy.h"
#include "train/batches.h"

namespace reel {

JudgeTask::JudgeTask(Context& context, const Judge& judge, Hearing real, AddFakes add_fakes,
                     Trial dev)
    : context_(context),
      judge_(judge),
      add_fakes_(std::move(add_fakes)),
      train_{std::move(real)},
      dev_(std::move(dev)) {
  train_.real = train_.hearing.sentences.size();
}

std::vector<int> JudgeTask::begin_epoch(DataRandom& random) {
  Hearing& hearing = train_.hearing;
  hearing.sentences.resize(train_.real);
  hearing.testimony.resize(std::min(hearing.testimony.size(), train_.real));
  add_fakes_(hearing, random);
  return steps_ = steps_of(hearing.sentences);
}

std::uint64_t JudgeTask::upload(std::span<const int> examples) {
  const Layout& layout = rows_.arrange(context_, examples, steps_);
  batch_ = judge_.upload(rows_, layout, train_.hearing);
  is_real_.clear();
  for (const std::size_t example : examples) is_real_.push_back(example < train_.real ? 1 : 0);
  labels_ = Tensor::from(context_, {layout.batch()}, is_real_);
  return key_of({layout.rows(), layout.steps(), layout.batch()});
}

StepResult JudgeTask::step(Tape& tape) {
  const Var margins = sum_pool(judge_.evidence(tape, batch_));
  accuracy_ =
      accuracy_of("accuracy", greater(margins.value().reshape(labels_.shape()), 0), labels_);
  return {binary_cross_entropy(margins, labels_), {&accuracy_, 1}};
}

// Only the cross-entropy after calibration, which is a steadier guide than the accuracy.
std::optional<Evaluation> JudgeTask::validate() {
  const std::vector<Forecast> margins = dev_margins();
  const Calibration calibration = Calibration::fit(margins);
  double total = 0;
  for (const auto& [margin, is_real] : margins) {
    const double against = (is_real ? -1 : 1) * calibration.log_odds(margin);
    total += std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)));
  }
  return Evaluation{.loss = total / static_cast<double>(margins.size())};
}

std::vector<Forecast> JudgeTask::dev_margins() const {
  std::vector<Forecast> margins;
  for (const std::vector<float>& evidence : judge_.evidence(context_, dev_.hearing)) {
    margins.push_back({total_of(evidence), margins.size() < dev_.real});
  }
  return margins;
}

}  // namespace reel
