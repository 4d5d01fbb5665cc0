#pragma once

#include <cstdint>
#include <shared_mutex>
#include <unordered_map>

#include "cuda/stream.h"

namespace reel::kernels::gpu {

/// A wait for the whole card spoils every thread's recording. So a recording shares this lock, and
/// such a wait takes it alone. Like the CUDA contexts that it guards, it belongs to the process.
std::shared_mutex& recording_lock();

/// Backend::replay. A key's first step just runs, its second is recorded as a CUDA graph, and from
/// then on a step is one launch of that graph.
class Graphs {
 public:
  explicit Graphs(Stream& stream) : stream_(stream) {}

  void replay(std::uint64_t key, FunctionRef<> step);
  void forget();

  // These throw for what a graph cannot repeat. `action` completes "cannot".

  void expect_outside_step(const char* action) const;
  void expect_not_recording(const char* action) const;

 private:
  enum class State { outside, running, recording };

  void enter(State state);
  void run(State state, FunctionRef<> step);
  Owned<cudaGraphExec_t> record(FunctionRef<> step);

  Stream& stream_;
  Owned<cudaStream_t> recorder_;  // the shared stream has other threads' calls too
  State state_ = State::outside;
  std::unordered_map<std::uint64_t, Owned<cudaGraphExec_t>> graphs_;  // null after the first step
};

}  // namespace reel::kernels::gpu
