#pragma once

// What the emulated runtime keeps. As in CUDA, it belongs to the process.

#include <reel/kernels/error.h>
#include <toolkit.h>

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "emulator/device_memory.h"
#include "emulator/emulator.h"

namespace reel::emulator {

/// A copy, a kernel or a product. It throws an Error to crash the card.
using Work = std::function<void()>;

struct Queue {
  int card;
  std::deque<Work> waiting;
  Index finished = 0;  // how many works have run
  std::vector<Work> recording;
  bool recording_spoilt = false;

  void add(Work work);
  /// Runs what is waiting, until this many works have run in all.
  void run_until(Index count);
  Index queued() const { return finished + std::ssize(waiting); }
};

struct State {
  std::mutex mutex;
  Machine machine;
  Calls calls;
  DeviceMemory memory;
  std::map<const char*, std::size_t> pinned;        // address -> bytes
  std::map<const void*, std::size_t> shared_bytes;  // kernel -> the most that it may ask for
  std::set<Queue*> queues;
  std::string crash;  // why the card stopped; every call fails from then on
};

State& state();

struct HostThread {
  int card = 0;
  Queue* recording = nullptr;
  cudaError_t last_error = cudaSuccess;
  std::string message;
};

inline HostThread& this_thread() {
  thread_local HostThread own;
  return own;
}

/// Thrown inside a call, for an error that has a code of its own.
struct Refusal {
  cudaError_t status;
};

/// The frame of every call to the runtime: the lock, and errors turned into a status.
cudaError_t call(FunctionRef<> body);

/// For a call that is not allowed while the thread records a graph.
void expect_no_recording(const char* name);

}  // namespace reel::emulator
