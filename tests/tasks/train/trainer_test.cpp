#include <gmock/gmock.h>
#include <reel/autograd/ops.h>
#include <reel/tasks/train/trainer.h>

#include <numeric>

namespace reel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// One weight, pulled towards 3. It notes what the trainer does, and answers with given dev scores.
class ScriptedTask : public Task {
 public:
  explicit ScriptedTask(Context& context) : weight(Tensor::zeros(context, {})) {}

  Parameters parameters() const override { return {{"weight", weight}}; }
  std::vector<int> begin_epoch(DataRandom& /*random*/) override { return lengths; }

  std::uint64_t upload(std::span<const int> examples) override {
    batches.emplace_back(examples.begin(), examples.end());
    return 0;
  }

  StepResult step(Tape& tape) override {
    const Var error = tape.use(weight) - 3;
    const auto accuracies = std::span(&accuracy_, 1);
    accuracy_ = {"quarter", Tensor::full(tape.context(), {}, 1),
                 Tensor::full(tape.context(), {}, 4)};
    return {error * error, accuracies};
  }

  std::optional<Evaluation> validate() override {
    weights.push_back(weight.value().item());
    if (dev_scores.empty()) return std::nullopt;
    return Evaluation{.scores = {{"score", dev_scores.at(weights.size() - 1)}}};
  }

  Parameter weight;
  std::vector<int> lengths = {1};
  std::vector<double> dev_scores;
  std::vector<std::vector<int>> batches;
  std::vector<double> weights;  // after each epoch

 private:
  Accuracy accuracy_;
};

class Trainer : public testing::Test {
 protected:
  Context context{Device::reference()};
  ScriptedTask task{context};
  TrainOptions options{.epochs = 2,
                       .rule = Optimizer::Rule::sgd,
                       .optimizer = {.learning_rate = 0.1, .momentum = 0}};
};

TEST_F(Trainer, TakesGradientStepsAndReportsTheLastEpoch) {
  const EpochReport report = train(context, task, options);
  EXPECT_THAT(task.weights,
              ElementsAre(testing::DoubleNear(0.6, 1e-12), testing::DoubleNear(1.08, 1e-12)));
  EXPECT_EQ(report.epoch, 2);
  EXPECT_NEAR(report.train.loss, 2.4 * 2.4, 1e-12);
  ASSERT_EQ(report.train.scores.size(), 1);
  EXPECT_EQ(report.train.scores[0].name, "quarter");
  EXPECT_EQ(report.train.scores[0].value, 0.25);
}

TEST_F(Trainer, FollowsTheSchedule) {
  options.schedule = {.decay = Schedule::Decay::linear};
  train(context, task, options);
  // The two steps fall a quarter and three quarters of the way through.
  EXPECT_NEAR(task.weights[0], 0.075 * 6, 1e-12);
  EXPECT_NEAR(task.weights[1], 0.45 + 0.025 * 5.1, 1e-12);
}

TEST_F(Trainer, ShowsEachExampleOnceAnEpochInBatchesOfLikeLength) {
  task.lengths.clear();
  for (int i = 0; i < 42; ++i) task.lengths.push_back(i % 2 == 0 ? 3 : 30);
  options.batch = 7;
  train(context, task, options);
  ASSERT_EQ(task.batches.size(), 12);
  std::array<std::vector<int>, 2> epochs;
  for (std::size_t i = 0; i < task.batches.size(); ++i) {
    for (const int example : task.batches[i]) {
      EXPECT_EQ(task.lengths[example], task.lengths[task.batches[i][0]]);
      epochs[i / 6].push_back(example);
    }
  }
  std::vector<int> all(42);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(epochs[0], testing::UnorderedElementsAreArray(all));
  EXPECT_THAT(epochs[1], testing::UnorderedElementsAreArray(all));
  EXPECT_NE(epochs[0], epochs[1]);
}

TEST_F(Trainer, StopsEarlyAndKeepsTheBestWeights) {
  task.dev_scores = {0.5, 0.4, 0.8, 0.7, 0.8, 0.9, 0.9};
  options.epochs = 7;
  options.patience = 2;
  EXPECT_EQ(train(context, task, options).epoch, 3);
  ASSERT_EQ(task.weights.size(), 5);
  EXPECT_EQ(task.weight.value().item(), task.weights[2]);
}

TEST_F(Trainer, IsPatientUntilTheRateFalls) {
  task.dev_scores = {0.5, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4};
  options.epochs = 8;
  options.patience = 1;
  options.schedule = {.decay = Schedule::Decay::linear, .decay_from = 0.5};
  EXPECT_EQ(train(context, task, options).epoch, 1);
  EXPECT_EQ(task.weights.size(), 5);
}

TEST_F(Trainer, RunsEveryEpochWithoutPatience) {
  task.dev_scores = {0.5, 0.4, 0.3, 0.2};
  options.epochs = 4;
  EXPECT_EQ(train(context, task, options).epoch, 1);
  EXPECT_EQ(task.weights.size(), 4);
}

TEST_F(Trainer, JudgesAndKeepsTheAverageButTrainsOnFromTheWeights) {
  options.averaging = 0.5;
  options.epochs = 3;
  train(context, task, options);
  // Without averaging, the weight would be 0.6, 1.08 and 1.464.
  EXPECT_NEAR(task.weights[1], (0.3 + 1.08) / 1.5, 1e-12);
  EXPECT_NEAR(task.weight.value().item(), (0.15 + 0.54 + 1.464) / 1.75, 1e-12);
}

TEST_F(Trainer, LeavesTheBestWeightsWhenItDiverges) {
  task.dev_scores = {0.5, 0.4};
  options.optimizer.learning_rate = 10;
  EXPECT_THROW(train(context, task, options), Error);
  EXPECT_EQ(task.weight.value().item(), 60);
}

TEST_F(Trainer, NamesTheStepAndTheOptionWhenItDiverges) {
  options.optimizer.learning_rate = 10;
  EXPECT_THAT([&] { train(context, task, options); },
              ThrowsMessage<Error>(AllOf(HasSubstr("diverged by step 2"), HasSubstr("--lr"))));
}

}  // namespace
}  // namespace reel
