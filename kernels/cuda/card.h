#pragma once

#include <reel/kernels/device.h>
#include <toolkit.h>

#include <array>
#include <bit>
#include <memory>
#include <string>
#include <type_traits>

namespace reel::kernels::gpu {

/// Owns one of CUDA's handles. Its errors on the way out have nowhere to go.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// One GPU: finding it, its memory, its errors, and the stream that all our work on it runs in.
class Card {
 public:
  /// Throws if the driver or the card is missing, or cannot do what is asked.
  explicit Card(const CudaOptions& options);

  const std::string& name() const { return name_; }
  int index() const { return options_.index; }
  Precision precision() const { return options_.precision; }
  bool is_tuned() const { return options_.tuned; }
  bool may_persist() const { return options_.tuned && options_.persistent; }
  /// The first digit of the compute capability: 9 for an H100.
  int generation() const { return generation_; }
  int multiprocessors() const { return clusters_[0]; }
  /// That one block can have.
  int most_shared_bytes() const { return most_shared_bytes_; }
  /// Whether a kernel can start before the last has ended.
  bool overlaps_launches() const { return is_tuned() && has_clusters(); }

  static constexpr int kLargestCluster = 8;
  /// With a multiprocessor for each block. `size` is a power of two. None, without clusters.
  int clusters_at_once(int size) const {
    return clusters_[std::countr_zero(static_cast<unsigned>(size))];
  }

  /// CUDA keeps a current card for each thread, and any thread may call us, so each use says which.
  void make_current() const;

  /// Backends share it, so that threads need no more care with each other than on a CPU.
  cudaStream_t work_stream() const { return work_stream_.get(); }
  Owned<cudaStream_t> make_stream() const;
  Owned<cudaEvent_t> make_event(unsigned flags) const;

  std::shared_ptr<void> allocate(Index bytes) const;

  /// Throws a DeviceError unless all is well. `action` completes "cannot", and `remedy` is for a
  /// lack of memory.
  void check(cudaError_t status, const char* action, const char* remedy = "") const;

  /// Grids, cuBLAS and the sort all count in 32 bits.
  int narrow(Index count) const;

 private:
  bool has_clusters() const { return clusters_[1] > 0; }

  CudaOptions options_;
  std::string name_;
  int generation_ = 0;
  int most_shared_bytes_ = 0;
  std::array<int, 4> clusters_{};  // of 1, 2, 4 and 8 blocks
  Owned<cudaStream_t> work_stream_;
};

}  // namespace reel::kernels::gpu
