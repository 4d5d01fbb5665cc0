#include "cpu/thread_pool.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "cpu/flush_denormals.h"

namespace reel::kernels {
namespace {

/// The kernels of one step follow each other within microseconds, and waking a sleeping thread
/// takes tens of them. So a thread spins this long, yielding to any other that wants the core.
constexpr std::chrono::microseconds kSpinTime{500};

template <class F>
bool spin_until(const F& ready) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (std::chrono::steady_clock::now() < deadline) {
    for (int i = 0; i < 64; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
    std::this_thread::yield();
  }
  return false;
}

thread_local bool within_part = false;  // NOLINT(*-non-const-global-variables)

/// One thread's parts: first, first + stride, and so on.
struct Share {
  const FunctionRef<Index>* job = nullptr;
  Index first = 0, stride = 1, parts = 0;

  void run() const {
    const FlushDenormals flush;
    const bool was_within = std::exchange(within_part, true);
    for (Index part = first; part < parts; part += stride) (*job)(part);
    within_part = was_within;
  }
};

}  // namespace

class alignas(64) ThreadPool::Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    publish(State::stopping);
    thread_.join();
  }

  void offer(const Share& share) {
    share_ = share;
    publish(State::offered);
  }

  /// Returns when the share is done, doing it here if the worker has not begun.
  void finish() {
    if (claim(State::idle)) return share_.run();
    wait_until([this] { return state_ == State::idle; });
  }

 private:
  enum class State { idle, offered, running, stopping };

  void serve() {
    while (state_ != State::stopping) {
      wait_until([this] { return state_ != State::idle; });
      if (!claim(State::running)) continue;
      share_.run();
      publish(State::idle);
    }
  }

  bool claim(State next) {
    State offered = State::offered;
    return state_.compare_exchange_strong(offered, next);
  }

  void publish(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

  template <class F>
  void wait_until(const F& ready) {
    if (spin_until(ready)) return;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, ready);
    --sleepers_;
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<int> sleepers_ = 0;
  Share share_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_{[this] { serve(); }};
};

ThreadPool::ThreadPool(int threads) {
  for (int i = 1; i < threads; ++i) workers_.push_back(std::make_unique<Worker>());
}

ThreadPool::~ThreadPool() = default;

Index ThreadPool::size() const { return within_part ? 1 : std::ssize(workers_) + 1; }

void ThreadPool::run(Index parts, FunctionRef<Index> job) {
  const Index threads = std::min(parts, size());
  if (threads <= 1 || busy_.exchange(true)) return Share{&job, 0, 1, parts}.run();
  for (Index i = 1; i < threads; ++i) workers_[i - 1]->offer({&job, i, threads, parts});
  Share{&job, 0, threads, parts}.run();
  for (Index i = 1; i < threads; ++i) workers_[i - 1]->finish();
  busy_ = false;
}

}  // namespace reel::kernels
