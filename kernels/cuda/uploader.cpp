#include "cuda/uploader.h"

#include <algorithm>

namespace reel::kernels::gpu {

Uploader::Uploader(const Stream& stream) : stream_(stream) {
  const Card& card = stream.card();
  card.make_current();
  void* ring = nullptr;
  card.check(cudaMallocHost(&ring, kSlots * kSlotBytes), "pin host memory");
  ring_.reset(ring, cudaFreeHost);
  for (Owned<cudaEvent_t>& event : emptied_) event = card.make_event(cudaEventDisableTiming);
}

void Uploader::upload(void* device, const void* host, Index bytes) {
  for (Index done = 0; done < bytes;) {
    if (used_ == kSlotBytes) next_slot();
    const Index piece = std::min(bytes - done, kSlotBytes - used_);
    char* staged = static_cast<char*>(ring_.get()) + slot_ * kSlotBytes + used_;
    std::copy_n(static_cast<const char*>(host) + done, piece, staged);
    stream_.card().check(cudaMemcpyAsync(static_cast<char*>(device) + done, staged, piece,
                                         cudaMemcpyHostToDevice, stream_.handle()),
                         "upload");
    used_ += round_up(piece, 64);
    done += piece;
  }
}

// Waiting for an event that was never recorded returns at once.
void Uploader::next_slot() {
  stream_.card().check(cudaEventRecord(emptied_[slot_].get(), stream_.handle()), "upload");
  slot_ = (slot_ + 1) % kSlots;
  used_ = 0;
  stream_.card().check(cudaEventSynchronize(emptied_[slot_].get()), "upload");
}

}  // namespace reel::kernels::gpu
