#pragma once

#include <gmock/gmock.h>
#include <reel/tasks/train/trainer.h>

#include <map>
#include <utility>

namespace reel {

inline constexpr int kLosses = 50;

/// The weights at every fifth step. The first run leaves them, and later runs are put back on them.
class Waypoints {
 public:
  void visit(std::size_t step, const Parameters& parameters) {
    if (step % 5 != 4) return;
    for (const auto& [name, parameter] : parameters) {
      const Tensor& value = parameter.value();
      std::vector<float>& kept = weights_[{step, name}];
      if (kept.empty()) kept = value.to_vector<float>();
      value.assign(Tensor::from(value.context(), value.shape(), kept));
    }
  }

 private:
  std::map<std::pair<std::size_t, std::string>, std::vector<float>> weights_;
};

/// Passes a task on to the trainer, and keeps each step's loss without making the step wait.
class LossRecorder final : public Task {
 public:
  LossRecorder(Task& task, Context& context, Waypoints* waypoints)
      : task_(task), waypoints_(waypoints), loss_(Tensor::zeros(context, {})) {}

  Parameters parameters() const override { return task_.parameters(); }
  std::vector<int> begin_epoch(DataRandom& random) override { return task_.begin_epoch(random); }
  bool keeps_order() const override { return task_.keeps_order(); }
  std::optional<Evaluation> validate() override { return std::nullopt; }

  std::uint64_t upload(std::span<const int> examples) override {
    if (std::exchange(has_begun_, true)) losses.push_back(loss_.item());
    if (losses.size() == kLosses) throw Error("enough");
    if (waypoints_ != nullptr) {
      const Scope copies(loss_.context());
      waypoints_->visit(losses.size(), parameters());
    }
    return task_.upload(examples);
  }

  StepResult step(Tape& tape) override {
    const StepResult result = task_.step(tape);
    loss_.assign(result.loss.value());
    return result;
  }

  std::vector<double> losses;

 private:
  Task& task_;
  Waypoints* waypoints_;
  Tensor loss_;
  bool has_begun_ = false;
};

inline std::vector<double> first_losses(Context& context, Task& task, const TrainOptions& options,
                                        Waypoints* waypoints = nullptr) {
  LossRecorder recorder(task, context, waypoints);
  EXPECT_THAT([&] { train(context, recorder, options); }, testing::ThrowsMessage<Error>("enough"));
  return recorder.losses;
}

}  // namespace reel
