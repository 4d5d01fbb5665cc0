#pragma once

#include "cuda/card.h"

namespace reel::kernels::gpu {

inline constexpr int kWarp = 32;
inline constexpr int kBlock = 256;  // the usual number of threads

struct Grid {
  Index blocks;
  int threads = kBlock;
};

/// A thread for each of `count` items, and a few more to fill the last block.
constexpr Grid threads_for(Index count) { return {divide_up(count, kBlock)}; }

/// Where one backend's calls go: to the card, or into a recording.
class Stream {
 public:
  explicit Stream(Card card) : card_(std::move(card)), target_(card_.work_stream()) {}

  const Card& card() const { return card_; }

  /// Makes the card current, for the call that the handle is wanted for.
  cudaStream_t handle() const {
    card_.make_current();
    return target_;
  }

  void send_to(cudaStream_t target) { target_ = target; }

  /// The arguments are copied at once. An empty grid does nothing.
  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), Grid grid, const Arguments&... arguments) const {
    if (grid.blocks == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(card_.narrow(grid.blocks));
    config.blockDim = dim3(grid.threads);
    config.stream = handle();
    card_.check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
  }

  void wait() const { card_.check(cudaStreamSynchronize(handle()), "finish its work"); }
  /// The same for a destructor, which cannot report an error.
  void drain() const {
    cudaSetDevice(card_.index());
    cudaStreamSynchronize(card_.work_stream());
  }

 private:
  Card card_;
  cudaStream_t target_;
};

}  // namespace reel::kernels::gpu
