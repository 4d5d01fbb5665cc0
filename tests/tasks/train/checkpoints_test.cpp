#include <reel/tasks/train/checkpoints.h>

#include <set>

#include "tasks/train/every_trainer.h"

namespace reel {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Resuming : public EveryTrainer {
 protected:
  /// Calls `interrupt` at every third piece of news that no earlier attempt has heard.
  std::string train_in_attempts(const std::function<void(Checkpoints&)>& interrupt) {
    std::set<std::pair<int, double>> heard;
    for (attempts = 1;; ++attempts) {
      Checkpoints checkpoints(
          {.folder = dir / "saved", .resume = true, .least_seconds = 0, .most_seconds = 0});
      losses.clear();
      const auto hear = [&](double done) {
        if (heard.emplace(losses.size(), done).second && heard.size() % 3 == 1)
          interrupt(checkpoints);
      };
      ModelListener listener;
      listener.checkpoints = &checkpoints;
      listener.on_progress = [&](const Progress& progress) { hear(progress.done); };
      listener.on_epoch = [&](const EpochReport& report) {
        losses.push_back(report.train.loss);
        hear(-1);
      };
      try {
        return train_with(listener);
      } catch (const Stopped&) {
        continue;
      }
    }
  }

  void expect_the_unbroken_runs_model(const std::function<void(Checkpoints&)>& interrupt) {
    std::vector<double> wanted;
    ModelListener listener;
    listener.on_epoch = [&](const EpochReport& report) { wanted.push_back(report.train.loss); };
    EXPECT_TRUE(train_in_attempts(interrupt) == train_with(listener));
    EXPECT_EQ(losses, wanted);
    EXPECT_GT(attempts, 2);
  }

  int attempts = 0;
  std::vector<double> losses;
};

TEST_P(Resuming, ARunThatIsAskedToStopEndsWithTheSameBytes) {
  expect_the_unbroken_runs_model([](Checkpoints& own) { EXPECT_TRUE(own.ask_to_stop()); });
}

TEST_P(Resuming, ARunThatIsCutOffEndsWithTheSameBytes) {
  expect_the_unbroken_runs_model([](Checkpoints& /*own*/) { throw Stopped("with nothing saved"); });
}

INSTANTIATE_TEST_SUITE_P(Of, Resuming, EveryTrainer::names(), EveryTrainer::name_of);

class Checkpoint : public testing::Test {
 protected:
  /// Stops at its first step, if told to.
  void run(CheckpointOptions options, bool stops = false, int hidden = 4) {
    options.folder = folder;
    options.note = [&](const std::string& line) { notes += line; };
    Checkpoints checkpoints(options);
    ModelListener listener;
    listener.checkpoints = &checkpoints;
    listener.on_progress = [&](const Progress& /*progress*/) {
      if (stops) checkpoints.ask_to_stop();
    };
    train_text_model(Device::cpu(), "to be or not to be", {}, {.epochs = 3, .hidden = hidden},
                     listener);
    EXPECT_FALSE(checkpoints.ask_to_stop());
    checkpoints.remove();
  }

  void leave_one() { ASSERT_THROW(run({.identity = {{{"--lr", "0.1"}}}}, true), Stopped); }

  void expect_refusal(const CheckpointOptions& options, const std::string& cause, int hidden = 4) {
    const std::string before = contents(file);
    EXPECT_THAT([&] { run(options, false, hidden); }, ThrowsMessage<Error>(HasSubstr(cause)));
    EXPECT_TRUE(contents(file) == before);
  }

  const CheckpointOptions same{.identity = {{{"--lr", "0.1"}}}, .resume = true};
  TempDir dir;
  fs::path folder = dir / "saved", file = folder / "stage-1.safetensors";
  std::string notes;
};

TEST_F(Checkpoint, OfOtherSettingsIsRefusedByName) {
  leave_one();
  expect_refusal({.identity = {{{"--lr", "0.2"}}}, .resume = true}, "--lr was 0.1, and is now 0.2");
  expect_refusal({.resume = true}, "--lr was 0.1, and is now not given");
  expect_refusal(same, "another model", 5);
  run(same);
  EXPECT_FALSE(fs::exists(folder));
}

TEST_F(Checkpoint, WithAnyChangedByteIsRefused) {
  leave_one();
  const std::string whole = contents(file);
  for (std::size_t at = 0; at < whole.size(); at += 53) {
    std::string damaged = whole;
    damaged[at] ^= 4;
    dir.write(file, damaged);
    expect_refusal(same, "cannot resume");
  }
}

TEST_F(Checkpoint, OfLittleWorkGivesWayToANewRunAndTheUsersFilesStay) {
  leave_one();
  dir.write("saved/.reel-0.part", "of a write that was killed");
  dir.write("saved/notes.part", "mine");
  run({});
  EXPECT_THAT(notes, HasSubstr("starting afresh"));
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(folder), {}),
              testing::ElementsAre(folder / "notes.part"));
}

TEST_F(Checkpoint, OfMuchWorkIsNotLostToAForgottenResume) {
  leave_one();
  expect_refusal({.identity = same.identity, .seconds_worth_keeping = 0},
                 "add --resume, or delete");
  expect_refusal({.seconds_worth_keeping = 0}, "(--lr was 0.1, and is now not given); delete it");
}

TEST_F(Checkpoint, ThatCannotBeWrittenIsAWarningUnlessTheRunMustStop) {
  folder = dir / "missing/saved";
  run({.least_seconds = 0, .most_seconds = 0});
  EXPECT_THAT(notes, HasSubstr("warning: no checkpoint for now: cannot write"));
  EXPECT_THAT([&] { run({}, true); }, ThrowsMessage<Error>(HasSubstr("cannot write")));
}

}  // namespace
}  // namespace reel
