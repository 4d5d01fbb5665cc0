// The runtime's calls for cards, errors and memory.

#include <cstdlib>
#include <utility>

#include "emulator/state.h"

namespace reel::emulator {
namespace {

void expect_card(int card) {
  const Machine& machine = state().machine;
  if (machine.driver_version < CUDART_VERSION) throw Refusal{cudaErrorInsufficientDriver};
  if (machine.cards == 0) throw Refusal{cudaErrorNoDevice};
  if (card < 0 || card >= machine.cards) throw Error("invalid device ordinal");
}

void expect_pinned(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const char*>(memory);
  for (const auto& [start, size] : state().pinned) {
    if (first >= start && first + bytes <= start + size) return;
  }
  throw Error("an upload from memory that is not pinned may wait for the stream");
}

}  // namespace

cudaError_t call(FunctionRef<> body) {
  const std::scoped_lock lock(state().mutex);
  HostThread& thread = this_thread();
  try {
    body();
    if (!state().crash.empty()) throw Error("{}", state().crash);
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    thread.last_error = refusal.status;
  } catch (const Error& error) {
    thread.message = error.what();
    thread.last_error = cudaErrorMisuse;
  }
  return thread.last_error;
}

void expect_no_recording(const char* name) {
  if (this_thread().recording == nullptr) return;
  this_thread().recording->recording_spoilt = true;
  throw Error("{} was called while a graph was recorded", name);
}

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation) return "out of memory";
  return status == cudaErrorMisuse ? this_thread().message.c_str() : "refused";
}

cudaError_t cudaGetLastError() { return std::exchange(this_thread().last_error, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  return call([&] { *version = state().machine.driver_version; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] {
    expect_card(0);
    *count = state().machine.cards;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card) {
  return call([&] {
    expect_card(card);
    const Machine& machine = state().machine;
    *properties = {"Emulator", machine.generation, machine.multiprocessors,
                   static_cast<std::size_t>(machine.shared_bytes)};
  });
}

cudaError_t cudaSetDevice(int card) {
  return call([&] {
    expect_card(card);
    this_thread().card = card;
  });
}

cudaError_t compiled_generation(int* generation) {
  return call([&] {
    *generation = std::min(state().machine.generation, state().machine.compiled_generation);
  });
}

cudaError_t clusters_at_once(int* count, int size, int /*shared_bytes*/) {
  return call([&] { *count = state().machine.multiprocessors / size; });
}

cudaError_t allow_shared_bytes(const void* kernel, int bytes) {
  return call([&] {
    if (bytes > state().machine.shared_bytes)
      throw Error("no block has {} bytes of shared memory", bytes);
    state().shared_bytes[kernel] = bytes;
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call([&] {
    expect_no_recording("cudaMalloc");
    if (std::cmp_greater(bytes, state().machine.memory - state().memory.bytes_in_use())) {
      throw Refusal{cudaErrorMemoryAllocation};
    }
    ++state().calls.allocations;
    *memory = state().memory.allocate(bytes, this_thread().card);
  });
}

// Its manual says only that it may wait for queued work, so here it does not.
cudaError_t cudaFree(void* memory) {
  return call([&] {
    expect_no_recording("cudaFree");
    state().memory.free(memory);
  });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&] {
    expect_no_recording("cudaMallocHost");
    ++state().calls.allocations;
    *memory = std::malloc(bytes);
    state().pinned[static_cast<char*>(*memory)] = bytes;
  });
}

cudaError_t cudaFreeHost(void* memory) {
  return call([&] {
    state().pinned.erase(static_cast<char*>(memory));
    std::free(memory);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] {
    const bool uploads = kind == cudaMemcpyHostToDevice;
    if (uploads) expect_pinned(from, bytes);
    stream->add([=, card = stream->card] {
      state().memory.expect_allocated(uploads ? to : from, bytes, card);
      std::memcpy(to, from, bytes);
    });
  });
}

}  // namespace reel::emulator
