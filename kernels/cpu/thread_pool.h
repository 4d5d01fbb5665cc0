#pragma once

#include <reel/kernels/function_ref.h>
#include <reel/kernels/types.h>

#include <atomic>
#include <memory>
#include <vector>

namespace reel::kernels {

/// The CPU device's threads. The caller is one of them.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// How many threads `run` can use. Called from within a part, that is one.
  Index size() const;

  /// Calls `job` for each part, with denormals flushed to zero, and waits. `job` must not throw.
  /// Part i goes to thread i % size(), so that successive kernels find their data in that core's
  /// cache. The caller does the share of any thread that is late or busy with another caller.
  void run(Index parts, FunctionRef<Index> job);

 private:
  class Worker;

  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<bool> busy_ = false;
};

}  // namespace reel::kernels
