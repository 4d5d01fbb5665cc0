#pragma once

#include <cstdint>
#include <unordered_map>

#include "cuda/stream.h"

namespace reel::kernels::gpu {

/// Backend::replay. A key's first step just runs, its second is recorded as a CUDA graph, and from
/// then on a step is one launch of that graph.
class Graphs {
 public:
  explicit Graphs(const Stream& stream) : stream_(stream) {}

  void replay(std::uint64_t key, FunctionRef<> step);
  void forget();

  // These throw for what a graph cannot repeat. `action` completes "cannot".

  void expect_outside_step(const char* action) const;
  void expect_not_recording(const char* action) const;

 private:
  enum class State { outside, running, recording };

  void run(State state, FunctionRef<> step);
  Owned<cudaGraphExec_t> record(FunctionRef<> step);

  const Stream& stream_;
  State state_ = State::outside;
  std::unordered_map<std::uint64_t, Owned<cudaGraphExec_t>> graphs_;  // null after the first step
};

}  // namespace reel::kernels::gpu
