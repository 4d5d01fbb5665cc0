#include <gmock/gmock.h>
#include <reel/autograd/gradient_check.h>
#include <reel/tasks/train/trainer.h>

#include "lm/alphabet.h"
#include "lm/mean_loss.h"
#include "lm/stream_task.h"
#include "support/allocations.h"
#include "support/checks.h"
#include "support/devices.h"
#include "support/temp_dir.h"

namespace reel {
namespace {

using testing::ElementsAre;

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

WordIds random_ids(int count) {
  DataRandom random(1);
  WordIds ids(count);
  for (int& id : ids) id = static_cast<int>(random() % 5);
  return ids;
}

LanguageModel tiny_model(Context& context, Cell cell = Cell::lstm) {
  const LanguageModel model(context, {0, 1, 0, 1, 2},
                            {.embedding = 3, .hidden = 4, .layers = 2, .cell = cell});
  for (const auto& named : model.parameters())
    named.parameter.value().assign(named.parameter.value() * 2);
  return model;
}

/// The loss of one sequence that is read whole, with nothing carried.
double whole_loss(const LanguageModel& model, Context& context, const WordIds& ids) {
  Tape tape(context, Mode::predict);
  RowPacker rows;
  const Layout& layout =
      rows.arrange(context, std::array{0}, std::array{static_cast<int>(ids.size()) - 1});
  const auto batch =
      model.upload(rows, layout, [&](int, int row, int shift) { return ids[row + shift]; });
  return mean(model.losses(model.read(tape, batch).output, batch).front()).value().item();
}

TEST(Alphabet, WordsKeepTheirSpacingAndApostrophes) {
  std::vector<std::string> tokens;
  for_each_token("I've  “two”,\n\n 猫が 'a'", Unit::word,
                 [&](std::string_view token) { tokens.emplace_back(token); });
  EXPECT_THAT(tokens,
              ElementsAre(" I've", " “", "two", "”", ",", "\n", "\n", " 猫", "が", " '", "a", "'"));
}

TEST(Streams, ScoringInStreamsAndPiecesEqualsReadingTheWhole) {
  Context context(Device::cpu({.threads = 1}));
  const LanguageModel model = tiny_model(context);
  for (const int length : {2, 65, 66, 6500}) {
    const WordIds ids = random_ids(length);
    EXPECT_NEAR(mean_loss(model, context, ids), whole_loss(model, context, ids), 2e-6) << length;
  }
}

TEST(Streams, TheTrainerCarriesTheStateThroughTheWholeRing) {
  Context context(Device::reference());
  const LanguageModel model = tiny_model(context);
  WordIds ring = random_ids(13);
  ring.back() = ring.front();
  StreamTask task(context, model, {.count = 1, .piece = 3}, ring, {});
  const double loss =
      train(context, task, {.epochs = 2, .batch = 1, .optimizer = {.learning_rate = 1e-300}})
          .train.loss;
  double nearest = 1;
  for (int start = 0; start < 12; ++start) {
    nearest = std::min(nearest, std::abs(whole_loss(model, context, ring) - loss));
    ring.erase(ring.begin());
    ring.push_back(ring.front());
  }
  EXPECT_LT(nearest, 1e-12);
}

TEST(Streams, AStepPassesTheGradientCheck) {
  for (const Cell cell : kernels::kCells) {
    Context context(Device::reference());
    const LanguageModel model = tiny_model(context, cell);
    const WordIds ids = random_ids(20);
    StreamTask task(context, model, {.count = 2, .piece = 4}, ids, {});
    task.upload(std::array{0, 1});
    const GradientCheck check = check_gradients(context, model.parameters(), [&](Tape& tape) {
      DataRandom random;
      task.begin_epoch(random);  // clears the state
      return task.step(tape).loss;
    });
    EXPECT_TRUE(check.passed) << check.report;
  }
}

TEST(TextModel, EveryDeviceGivesTheSameLossesAndText) {
  const std::string text = repeated("the cat sat on the mat\n", 8);
  const auto outcome = [&](const Device& device) {
    Values losses;
    ModelListener listener;
    listener.on_epoch = [&](const EpochReport& report) { losses.push_back(report.train.loss); };
    const TextModel model = train_text_model(
        device, text, {}, {.cell = Cell::gru, .epochs = 5, .hidden = 8, .batch = 3, .bptt = 6},
        listener);
    losses.push_back(model.score("the mat").loss);
    return std::pair(losses, model.sample({.prompt = "the", .length = 8}));
  };
  const auto [losses, sample] = outcome(Device::reference());
  for (const Device& device : {Device::cpu(), any_card()}) {
    const auto [own_losses, own_sample] = outcome(device);
    EXPECT_TRUE(near(own_losses, losses, 1e-4)) << device.name();
    EXPECT_EQ(own_sample, sample) << device.name();
  }
}

TEST(TextModel, SamplesFollowTheProbabilitiesAndTheTemperature) {
  DataRandom random(1);
  std::string text;
  for (int i = 0; i < 6000; ++i) text += random() % 4 == 0 ? 'b' : 'a';
  const TextModel model = train_text_model(Device::cpu(), text, {}, {.epochs = 2, .hidden = 4});
  const auto share = [&](double temperature) {
    return static_cast<double>(std::ranges::count(
               model.sample({.temperature = temperature, .length = 3000}), 'b')) /
           3000;
  };
  EXPECT_NEAR(share(1), 0.25, 0.03);
  EXPECT_NEAR(share(0.5), 0.1, 0.03);
  EXPECT_EQ(share(0), 0);
  EXPECT_EQ(share(1e-300), 0);
  EXPECT_NEAR(model.score(text).bits_per_char.value_or(0), 0.811, 0.02);  // the source's entropy
  EXPECT_THAT(model.sample({.temperature = 1e9}), testing::MatchesRegex("[ab\n]*"));
  EXPECT_NE(model.sample({.seed = 1}), model.sample({.seed = 2}));

  const TextScores foreign = model.score("aж");
  EXPECT_EQ(foreign.unknown_rate, 0.5);
  EXPECT_GT(foreign.bits_per_char, 10);
}

TEST(TextModel, IsTheSameAfterSavingAndTracesWhatItReads) {
  const TempDir dir;
  const TextModel model =
      train_text_model(Device::cpu(), "to be, or not to be\n", {},
                       {.unit = Unit::word, .layers = 2, .epochs = 3, .hidden = 5});
  model.save(dir / "model");
  EXPECT_EQ(TextModel::load(dir / "model").sample(), model.sample());
  const TextTrace traced = trace_model(dir / "model", "or never to").front();
  EXPECT_THAT(traced.tokens, ElementsAre("\n", "or", "<unk>"));
  ASSERT_EQ(traced.passes.size(), 2);
  EXPECT_GT(norm(traced.passes[0].h.grad[0]), 0);
}

TEST(TextModel, AWarmStepAllocatesNothing) {
  std::vector<std::int64_t> counts;
  counts.reserve(100);
  ModelListener listener;
  listener.on_progress = [&](const Progress& progress) {
    if (progress.epoch == 2) counts.push_back(allocations_so_far());
  };
  train_text_model(Device::cpu(), repeated("abc\n", 200), {},
                   {.epochs = 2, .hidden = 4, .batch = 2, .bptt = 4}, listener);
  ASSERT_GE(counts.size(), 3);
  EXPECT_EQ(counts.front(), counts.back());
}

TEST(TextModel, AnOddEndingDoesNotDecideWhenToStop) {
  const std::string body = repeated("abc", 7000);
  const std::string ending = repeated("xyz", 230);
  std::string notes;
  ModelListener listener;
  listener.on_note = [&](const std::string& note) { notes += note + ' '; };
  const TextModel model =
      train_text_model(Device::cpu(), body + ending, {}, {.hidden = 12, .bptt = 16}, listener);
  EXPECT_THAT(notes, testing::ContainsRegex("holding out 720 .* finishing on all"));
  EXPECT_LT(model.score(body).bits_per_char, 0.1);
  EXPECT_LT(model.score(ending).bits_per_char, 1.5);
}

}  // namespace
}  // namespace reel
