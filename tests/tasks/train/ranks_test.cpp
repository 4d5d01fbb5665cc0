// Data-parallel training, with threads for ranks. tests/processes runs it under a real mpirun.

#include <reel/tasks/train/checkpoints.h>
#include <reel/tasks/train/ranks.h>

#include <barrier>
#include <future>

#include "tasks/train/every_trainer.h"

namespace reel {
namespace {

struct Meeting {
  explicit Meeting(int count) : all_here(count), offers(count) {}

  std::barrier<> all_here;
  std::vector<std::vector<std::byte>> offers;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}

  int count() const override { return static_cast<int>(meeting_.offers.size()); }
  int rank() const override { return rank_; }

  void sum(std::span<float> values) override {
    combine(values, [](float sum, float more, int /*rank*/) { return sum + more; });
  }
  void unite(std::span<std::uint64_t> bits) override {
    combine(bits, [](auto all, auto more, int /*rank*/) { return all | more; });
  }
  void broadcast(std::span<std::byte> bytes, int from) override {
    combine(bytes, [=](auto kept, auto other, int rank) { return rank == from ? other : kept; });
  }

 private:
  template <class T>
  void combine(std::span<T> values, const auto& with) {
    meeting_.offers[rank_].assign_range(std::as_bytes(values));
    meeting_.all_here.arrive_and_wait();
    std::ranges::fill(values, T());
    for (int rank = 0; rank < count(); ++rank) {
      ASSERT_EQ(meeting_.offers[rank].size(), values.size_bytes());
      const T* theirs = reinterpret_cast<const T*>(meeting_.offers[rank].data());
      for (T& value : values) value = with(value, *theirs++, rank);
    }
    meeting_.all_here.arrive_and_wait();
  }

  Meeting& meeting_;
  int rank_;
};

class Sharing : public EveryTrainer {
 protected:
  /// Gives what `job` returns on each rank.
  static std::vector<std::string> on_ranks(int count, const auto& job) {
    Meeting meeting(count);
    std::vector<std::future<std::string>> running;
    running.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
      running.push_back(std::async(std::launch::async, [&, rank] {
        ThreadRanks ranks(meeting, rank);
        ModelListener listener;
        listener.ranks = &ranks;
        return job(listener);
      }));
    }
    std::vector<std::string> results;
    results.reserve(count);
    for (auto& own : running) results.push_back(own.get());
    return results;
  }

  static auto recorder(std::vector<double>& losses) {
    return [&](const EpochReport& report) {
      losses.push_back(report.train.loss);
      if (report.dev) losses.push_back(report.dev->loss);
    };
  }
};

// With three ranks, an epoch's last batch may be shared unevenly, or leave a rank with nothing.
TEST_P(Sharing, RanksLearnWhatOneProcessDoesFromTheirBatchesTogether) {
  std::vector<double> wanted;
  ModelListener alone;
  alone.on_epoch = recorder(wanted);
  train_with(alone, 6);
  for (const int count : {2, 3}) {
    std::vector<double> losses;
    const std::vector<std::string> models = on_ranks(count, [&](ModelListener& listener) {
      if (listener.ranks->rank() == 0) listener.on_epoch = recorder(losses);
      return train_with(listener, 6 / count);
    });
    EXPECT_THAT(losses, testing::Pointwise(testing::DoubleNear(1e-4), wanted)) << count;
    EXPECT_EQ(std::ranges::count(models, models[0]), count);
  }
}

TEST_P(Sharing, AnyRankCanStopThemAllAndRankZeroAloneKeepsTheCheckpoint) {
  const auto attempt = [&](int news_to_stop_at) {
    return on_ranks(2, [&](ModelListener& listener) -> std::string {
      const bool is_first = listener.ranks->rank() == 0;
      Checkpoints checkpoints({.folder = is_first ? dir / "saved" : "", .resume = true});
      listener.checkpoints = &checkpoints;
      listener.on_progress = [&, news = 0](const Progress& /*progress*/) mutable {
        if (++news == news_to_stop_at && !is_first) checkpoints.ask_to_stop();
      };
      try {
        return train_with(listener, 3);
      } catch (const Stopped&) {
        return "stopped";
      }
    });
  };
  const std::vector<std::string> unbroken =
      on_ranks(2, [&](const ModelListener& listener) { return train_with(listener, 3); });
  EXPECT_THAT(attempt(1), testing::Each("stopped"));
  EXPECT_TRUE(attempt(0) == unbroken);
}

INSTANTIATE_TEST_SUITE_P(Of, Sharing, EveryTrainer::names(), EveryTrainer::name_of);

}  // namespace
}  // namespace reel
