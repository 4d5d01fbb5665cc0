// Whole models through the CUDA backend. On the sample, the emulator gets narrow ones.

#include <gmock/gmock.h>

#include "nlu/nlu_task.h"
#include "support/cards.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"
#include "tasks/train/first_losses.h"

namespace reel {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;

std::vector<double> first_losses(const Device& device, const std::vector<Example>& examples,
                                 const Settings& settings, Waypoints* waypoints) {
  const auto parts = std::make_shared<ModelParts>(device, settings,
                                                  Lexicon::learn(examples, settings.architecture));
  NluTask task(parts, {examples}, settings.augmentation);
  return first_losses(parts->context, task, settings.training, waypoints);
}

Settings tiny(std::string_view preset = "default") {
  Settings settings = small(1, preset);
  settings.architecture.embedding = settings.architecture.hidden = 8;
  settings.training.batch = 4;
  return settings;
}

/// Every fifth, which leaves all the intents.
std::vector<Example> few(const char* split) {
  std::vector<Example> examples = sample(split);
  std::erase_if(examples, [i = 0](const Example&) mutable { return i++ % 5 != 0; });
  return examples;
}

class CudaTraining : public CudaTest {
 protected:
  static Settings settings_for(std::string_view preset = "default") {
    return is_emulated() ? tiny(preset) : Settings::preset(preset);
  }

  static void expect_the_cpus_losses(const std::vector<Example>& examples, const Settings& settings,
                                     Waypoints* waypoints = nullptr) {
    const std::vector<double> wanted = first_losses(Device::cpu(), examples, settings, waypoints);
    EXPECT_THAT(first_losses(card(), examples, settings, waypoints),
                Pointwise(DoubleNear(1e-3), wanted));
  }

  TempDir dir;
};
ON_BOTH_CARDS(CudaTraining);

TEST_P(CudaTraining, TheFirstFiftyLossesAreTheCpus) {
  for (const auto& [preset, cell, optimizer] : {std::tuple{"default", "lstm", "adamw"},
                                                {"plain", "rnn", "rmsprop"},
                                                {"plain", "mlp", "sgd"}}) {
    SCOPED_TRACE(cell);
    Settings settings = settings_for(preset);
    settings.architecture.cell = encoder_named(cell);
    settings.use_optimizer(optimizer);
    expect_the_cpus_losses(sample("train"), settings);
  }
}

TEST_P(CudaTraining, TheFirstFiftyLossesOnSnipsAreTheCpus) {
  const char* data = std::getenv("REEL_DATA");
  if (data == nullptr) GTEST_SKIP() << "set REEL_DATA to a folder that holds snips/";
  const std::vector<Example> snips = read_one(std::filesystem::path(data) / "snips/train");
  expect_the_cpus_losses(snips, Settings::preset("plain"));
  // Left alone, this model can amplify a rounding past the bound, even between the CPU and the f64
  // reference: see docs/gpu.md.
  Waypoints waypoints;
  expect_the_cpus_losses(snips, Settings::preset("default"), &waypoints);
}

TEST_P(CudaTraining, AModelFromEitherDeviceGivesTheSameAnswersOnTheOther) {
  Settings settings = settings_for();
  settings.architecture.layers = 2;
  settings.epochs = 1;
  const std::vector<std::string_view> texts = {"wake me at 7 am", "", "will it rain in Lisbon"};
  for (const auto& [trains, loads] : {std::pair{card(), Device::cpu()}, {Device::cpu(), card()}}) {
    SCOPED_TRACE("trained on " + trains.name());
    const Model model = train_model(trains, few("train"), few("test"), settings);
    model.save(dir / "first");
    const Model loaded = Model::load(dir / "first", loads);
    loaded.save(dir / "second");
    EXPECT_TRUE(contents(dir / "first") == contents(dir / "second"));

    const std::vector<Prediction> wanted = Predictor(model).predict(texts);
    const std::vector<Prediction> got = Predictor(loaded).predict(texts);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      EXPECT_EQ(got[i].ranking[0].name, wanted[i].ranking[0].name);
      EXPECT_NEAR(got[i].ranking[0].confidence, wanted[i].ranking[0].confidence, 1e-5);
      EXPECT_TRUE(std::ranges::equal(got[i].entities, wanted[i].entities, {}, &Entity::span,
                                     &Entity::span));
    }
  }
}

// The emulator's second run has its threads in the opposite order.
TEST_P(CudaTraining, TheSameSeedGivesTheSameBytes) {
  Settings settings = settings_for();
  settings.epochs = is_emulated() ? 1 : 10;
  train_model(card(), few("train"), {}, settings).save(dir / "first");
  const emulator::UseMachine machine({.schedule = emulator::Schedule::prompt});
  train_model(card(), few("train"), {}, settings).save(dir / "second");
  EXPECT_TRUE(contents(dir / "first") == contents(dir / "second"));
}

TEST(EmulatedTraining, AWarmStepIsOneGraphWithNoAllocationOrWait) {
  Settings settings = tiny();
  settings.augmentation.reset();  // so that all batches have one shape
  std::vector<Example> examples(200, {"to Oslo", {"go"}, {{3, 7, "city"}}, true});
  std::fill_n(examples.begin(), 100, Example{"in Oslo", {"stay"}, {{3, 7, "city"}}, true});
  std::vector<emulator::Calls> looks;  // the trainer reads the loss every 16 steps
  ModelListener listener;
  listener.on_progress = [&](const Progress&) { looks.push_back(emulator::calls()); };
  train_model(emulator::device(), examples, {}, settings, listener);

  ASSERT_EQ(looks.size(), 4);
  EXPECT_EQ(looks[3].graph_launches - looks[2].graph_launches, 16);
  EXPECT_EQ(looks[3].launches - looks[2].launches, 16);  // that set the learning rate
  EXPECT_EQ(looks[3].recordings, looks[2].recordings);
  EXPECT_EQ(looks[3].allocations, looks[2].allocations);
  EXPECT_EQ(looks[3].waits - looks[2].waits, 1);  // for the tally
}

TEST(EmulatedTraining, ABatchTooLargeForTheCardSuggestsASmallerOne) {
  const emulator::UseMachine machine({.generation = 8, .memory = 12'000'000});
  Settings settings = tiny();
  EXPECT_NO_THROW(train_model(emulator::device(), few("test"), {}, settings));
  settings.training.batch = 560;
  EXPECT_THAT([&] { train_model(emulator::device(), sample("train"), {}, settings); },
              ThrowsMessage<DeviceError>(HasSubstr("try a smaller batch")));
}

}  // namespace
}  // namespace reel
