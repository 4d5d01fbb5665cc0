#include "../../kernels/cpu/thread_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <latch>
#include <limits>
#include <thread>

namespace reel::kernels {
namespace {

/// Plain counters, so that ThreadSanitizer also checks that `run` orders the parts' writes.
bool runs_each_part_once(ThreadPool& pool, Index parts) {
  std::vector<int> calls(parts);
  pool.run(parts, [&](Index part) { ++calls[part]; });
  return std::ranges::count(calls, 1) == parts;
}

bool flushes_denormals() {
  const volatile float tiny = std::numeric_limits<float>::min();
  const volatile float quarter = tiny / 4;
  return quarter == 0;
}

TEST(ThreadPool, RunsEveryPartOnce) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    EXPECT_EQ(pool.size(), threads);
    for (int round = 0; round < 500; ++round) {
      ASSERT_TRUE(runs_each_part_once(pool, round % 13)) << threads << " threads, round " << round;
    }
  }
}

TEST(ThreadPool, TellsAPartThatItHasOneThread) {
  ThreadPool pool(3);
  std::vector<Index> sizes(3);
  pool.run(3, [&](Index part) { sizes[part] = pool.size(); });
  EXPECT_EQ(sizes, std::vector<Index>(3, 1));
  EXPECT_EQ(pool.size(), 3);
}

TEST(ThreadPool, ServesConcurrentAndNestedCallers) {
  ThreadPool pool(3);
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int round = 0; round < 500; ++round) ASSERT_TRUE(runs_each_part_once(pool, 7));
    });
  }
  pool.run(3, [&](Index) { EXPECT_TRUE(runs_each_part_once(pool, 5)); });
}

// The pauses are far longer than a thread spins. A lost wake-up hangs the test.
TEST(ThreadPool, WakesASleepingWorkerAndASleepingCaller) {
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
  ThreadPool pool(2);
  for (int round = 0; round < 3; ++round) {
    pause();
    std::latch worker_began(1);
    std::thread::id worker;
    pool.run(2, [&](Index part) {
      if (part == 0) return worker_began.wait();
      worker_began.count_down();
      pause();
      worker = std::this_thread::get_id();
    });
    EXPECT_NE(worker, std::thread::id());
    EXPECT_NE(worker, std::this_thread::get_id());
  }
  pause();  // the pool must also stop a sleeping worker
}

TEST(ThreadPool, FlushesDenormalsOnlyInsideAJob) {
  ThreadPool pool(2);
  ASSERT_FALSE(flushes_denormals());
  std::latch worker_began(1);
  pool.run(2, [&](Index part) {
    part == 0 ? worker_began.wait() : worker_began.count_down();
    EXPECT_TRUE(flushes_denormals());
    pool.run(1, [](Index) {});
    EXPECT_TRUE(flushes_denormals()) << "a caller that flushes must go on flushing";
  });
  EXPECT_FALSE(flushes_denormals());
}

}  // namespace
}  // namespace reel::kernels
