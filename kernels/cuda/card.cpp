#include "cuda/card.h"

#include <reel/kernels/error.h>

#include <algorithm>
#include <utility>

namespace reel::kernels::gpu {
namespace {

constexpr int kFirstWithTf32 = 8, kFirstWithClusters = 9;

int count_cards() {
  int version = 0;  // 1000 * major + 10 * minor; it stays 0 without a driver
  cudaDriverGetVersion(&version);
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  if (version == 0) throw MissingDevice("no NVIDIA driver is installed");
  if (status == cudaErrorNoDevice) throw MissingDevice("the NVIDIA driver sees no card");
  if (status == cudaErrorInsufficientDriver) {
    throw DeviceError("the NVIDIA driver supports CUDA {}.{}, and this build needs CUDA {}",
                      version / 1000, version % 1000 / 10, CUDART_VERSION / 1000);
  }
  throw DeviceError("CUDA cannot start: {}", cudaGetErrorString(status));
}

}  // namespace

Card::Card(const CudaOptions& options)
    : options_(options), name_(fmt::format("cuda:{}", options.index)) {
  if (const int count = count_cards(); options.index < 0 || options.index >= count) {
    throw DeviceError("there is no card {}: they count from 0, and the driver sees {}",
                      options.index, count);
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, options.index), "describe itself");
  generation_ = properties.major;
  if (options.precision != Precision::fp32 && generation_ < kFirstWithTf32) {
    throw DeviceError("{} has no {}, which needs compute capability {}.0", properties.name,
                      name_of(options.precision), kFirstWithTf32);
  }
  name_ += fmt::format(" ({}, {})", properties.name, name_of(options.precision));
  most_shared_bytes_ = static_cast<int>(properties.sharedMemPerBlockOptin);
  clusters_[0] = properties.multiProcessorCount;
  make_current();
  int compiled = 0;
  check(compiled_generation(&compiled), "run this build's kernels");
  for (int i = 1; i < std::ssize(clusters_) && compiled >= kFirstWithClusters; ++i) {
    check(gpu::clusters_at_once(&clusters_[i], 1 << i, most_shared_bytes_), "describe itself");
  }
  work_stream_ = make_stream();
}

void Card::make_current() const { check(cudaSetDevice(options_.index), "start"); }

// Non-blocking, so that a host program's work on the default stream cannot break a recording.
Owned<cudaStream_t> Card::make_stream() const {
  make_current();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  return {stream, cudaStreamDestroy};
}

Owned<cudaEvent_t> Card::make_event(unsigned flags) const {
  make_current();
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "make an event");
  return {event, cudaEventDestroy};
}

// cudaMalloc aligns to 256 bytes. cudaFree need not wait for queued work that uses the memory.
std::shared_ptr<void> Card::allocate(Index bytes) const {
  make_current();
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<Index>(bytes, 1)),
        fmt::format("allocate {} MB", divide_up(bytes, 1'000'000)).c_str(),
        "; try a smaller batch");
  return {memory, [index = options_.index, stream = work_stream_](void* address) {
            cudaSetDevice(index);
            cudaStreamSynchronize(stream.get());
            cudaFree(address);
          }};
}

void Card::check(cudaError_t status, const char* action, const char* remedy) const {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, or the sort would later report it as its own
  throw DeviceError("{} cannot {}: {}{}", name_, action, cudaGetErrorString(status),
                    status == cudaErrorMemoryAllocation ? remedy : "");
}

int Card::narrow(Index count) const {
  if (!std::in_range<int>(count)) {
    throw DeviceError("{} cannot work on {} items at once; try a smaller batch", name_, count);
  }
  return static_cast<int>(count);
}

}  // namespace reel::kernels::gpu
