#pragma once

#include <reel/kernels/cases/forwarding_backend.h>

#include <memory>
#include <utility>

#include "cuda/cuda_backend.h"
#include "cuda/driver.h"

namespace reel::kernels::cases {

/// A base for NVIDIA's libraries. Their calls go to the stream of reel's own, and are replayed as
/// graphs in the same way, so both are timed alike. A replayed step may call only the peer's
/// kernels.
class CardPeer : public ForwardingBackend {
 public:
  CardPeer(const Device& base, const gpu::Card& card)
      : ForwardingBackend(base), stream_(card), graphs_(stream_) {}

  void replay(std::uint64_t key, FunctionRef<> step) override { graphs_.replay(key, step); }
  void forget_replays() override { graphs_.forget(); }

  template <class Subclass>
  static Device device(const CudaOptions& options) {
    const gpu::Card card(options);
    Device::Driver driver = gpu::driver_for(options);
    driver.open = [card] { return std::make_unique<gpu::CudaBackend>(card, gpu::CublasLibrary()); };
    driver.open = [card, base = Device(driver)] { return std::make_unique<Subclass>(base, card); };
    return Device(std::move(driver));
  }

 protected:
  /// Its handle changes while a step is recorded.
  const gpu::Stream& stream() const { return stream_; }

 private:
  gpu::Stream stream_;
  gpu::Graphs graphs_;
};

}  // namespace reel::kernels::cases
