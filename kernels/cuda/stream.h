#pragma once

#include <utility>

#include "cuda/card.h"
#include "cuda/small_ops.h"

namespace reel::kernels::gpu {

inline constexpr int kWarp = 32;
inline constexpr int kBlock = 256;  // the usual number of threads

struct Grid {
  Index blocks;
  int threads = kBlock;
  int cluster = 1;       ///< neighbouring blocks that run together, and reach each other's memory
  int shared_bytes = 0;  ///< of shared_floats()
};

/// A thread for each of `count` items, and a few more to fill the last block.
constexpr Grid threads_for(Index count) { return {divide_up(count, kBlock)}; }

/// Where one backend's calls go: to the card, or into a recording.
class Stream {
 public:
  explicit Stream(Card card) : card_(std::move(card)), target_(card_.work_stream()) {}

  const Card& card() const { return card_; }

  /// For the next call. It makes the card current, and first launches what has been held back.
  cudaStream_t handle() const {
    if (held_.count > 0) launch_small_ops(*this, std::exchange(held_, {}));
    card_.make_current();
    return target_;
  }

  /// Drops what has been held back.
  void send_to(cudaStream_t target) {
    held_.count = 0;
    target_ = target;
  }

  /// A recording holds these back until something else comes, so that a run of them is one launch.
  void add(const SmallOp& op) const {
    held_.ops[held_.count++] = op;
    if (held_.count == SmallOps::kMost || target_ == card_.work_stream()) handle();
  }

  /// The arguments are copied at once. An empty grid does nothing. The kernel may start while the
  /// one before it still runs, so it must call await_earlier_work() before it touches their memory.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), Grid grid, const Arguments&... arguments) const {
    if (grid.blocks == 0) return;
    std::array<cudaLaunchAttribute, 2> attributes{};
    const cudaLaunchConfig_t config = configure(grid, attributes);
    if (grid.shared_bytes > 0) {
      card_.check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       card_.most_shared_bytes()),
                  "launch a kernel");
    }
    card_.check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
  }

  void wait() const { card_.check(cudaStreamSynchronize(handle()), "finish its work"); }
  /// The same for a destructor, which cannot report an error.
  void drain() const {
    cudaSetDevice(card_.index());
    cudaStreamSynchronize(card_.work_stream());
  }

 private:
  cudaLaunchConfig_t configure(Grid grid, std::array<cudaLaunchAttribute, 2>& attributes) const;

  Card card_;
  cudaStream_t target_;
  mutable SmallOps held_;  // as good as queued
};

}  // namespace reel::kernels::gpu
