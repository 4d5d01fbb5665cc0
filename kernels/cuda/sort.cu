// A stable sort. A batch has few enough ids for each to find its place by counting those before it,
// which the whole card does at once. CUB's sort would give them all to one block.

#include <bit>

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"

namespace reel::kernels::gpu {
namespace {

constexpr int kMostToCount = 8192;

/// A warp for each pair.
__global__ void count_places(const Pairs pairs, const Pairs sorted, int count) {
  await_earlier_work();
  const auto own = static_cast<int>(thread_index() / kWarp);
  if (own >= count) return;
  const unsigned key = pairs.keys[own];
  int place = 0;
#pragma unroll 8
  for (int i = lane(); i < count; i += kWarp) {
    place += (i < own ? pairs.keys[i] <= key : pairs.keys[i] < key) ? 1 : 0;
  }
  place = combine_lanes(place, Sum{}, 1, kWarp);
  if (lane() > 0) return;
  sorted.keys[place] = key;
  sorted.values[place] = pairs.values[own];
}

}  // namespace

Pairs CudaBackend::sort(const Pairs& pairs, int count, Index greatest_key) {
  const Card& card = stream_.card();
  const Pairs sorted{scratch_.take<unsigned>(count), scratch_.take<int>(count)};
  if (card.is_tuned() && count <= kMostToCount) {
    stream_.launch(count_places, threads_for(Index{count} * kWarp), pairs, sorted, count);
    return sorted;
  }
  const auto bits = static_cast<int>(std::bit_width<unsigned>(card.narrow(greatest_key) | 1));
  std::size_t room_bytes = 0;
  const auto call = [&](void* room) {
    card.check(sort_pairs(room, room_bytes, pairs, sorted, count, bits, stream_.handle()), "sort");
  };
  call(nullptr);  // only finds how much room it needs
  call(scratch_.take_bytes(static_cast<Index>(room_bytes)));
  return sorted;
}

}  // namespace reel::kernels::gpu
