#include <toolkit.h>

#include <cub/device/device_radix_sort.cuh>

namespace reel::kernels::gpu {

cudaError_t sort_pairs(void* room, std::size_t& room_bytes, Pairs in, Pairs out, int count,
                       int bits, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(room, room_bytes, in.keys, out.keys, in.values, out.values,
                                         count, 0, bits, stream);
}

}  // namespace reel::kernels::gpu
