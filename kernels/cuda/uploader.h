#pragma once

#include <array>

#include "cuda/stream.h"

namespace reel::kernels::gpu {

/// Copies to the card without waiting for it. From ordinary memory CUDA may wait for the stream,
/// so the bytes go through a ring of pinned slots. The host stops only if it gets a whole ring
/// ahead.
class Uploader {
 public:
  explicit Uploader(const Stream& stream);

  void upload(void* device, const void* host, Index bytes);

 private:
  static constexpr Index kSlots = 4, kSlotBytes = Index{1} << 18;

  void next_slot();

  const Stream& stream_;
  std::shared_ptr<void> ring_;
  std::array<Owned<cudaEvent_t>, kSlots> emptied_;  // each follows the last copy out of its slot
  Index slot_ = 0, used_ = 0;
};

}  // namespace reel::kernels::gpu
