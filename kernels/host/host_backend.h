#pragma once

#include <reel/kernels/backend.h>

namespace reel::kernels {

/// What the reference and CPU backends share: host memory, calls that finish before they return,
/// and the kernels that only move or count, which SIMD would not speed up.
class HostBackend : public Backend {
 public:
  explicit HostBackend(DType real) : real_(real) {}

  std::shared_ptr<void> allocate(Index bytes) final;
  void upload(void* device, const void* host, Index bytes) final;
  void download(void* host, const void* device, Index bytes) final;
  void synchronize() final {}
  double seconds_of(FunctionRef<> work) final;
  void replay(std::uint64_t /*key*/, FunctionRef<> step) final { step(); }
  void forget_replays() final {}

  void increment(int* counter) final { ++*counter; }
  void copy(const CopyArgs& args) final;
  void random(const RandomArgs& args) final;
  void row_map(const RowMapArgs& args) final;

 private:
  DType real_;
};

}  // namespace reel::kernels
