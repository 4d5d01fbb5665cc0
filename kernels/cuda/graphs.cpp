#include "cuda/graphs.h"

#include <reel/kernels/error.h>

namespace reel::kernels::gpu {
namespace {

// Each graph holds device memory. A training run has a few dozen keys; those past this just run.
constexpr std::size_t kMostKeys = 512;

}  // namespace

std::shared_mutex& recording_lock() {
  static std::shared_mutex lock;
  return lock;
}

void Graphs::replay(std::uint64_t key, FunctionRef<> step) {
  if (state_ != State::outside) return step();
  const auto known = graphs_.find(key);
  if (known == graphs_.end()) {
    run(State::running, step);
    if (graphs_.size() < kMostKeys) graphs_[key] = nullptr;
    return;
  }
  if (known->second == nullptr) known->second = record(step);
  stream_.card().check(cudaGraphLaunch(known->second.get(), stream_.handle()), "replay a step");
}

// A graph that is still running is freed when it ends.
void Graphs::forget() {
  expect_outside_step("forget the recorded steps");
  graphs_.clear();
}

void Graphs::expect_outside_step(const char* action) const {
  if (state_ != State::outside) throw Error("a replayed step cannot {}; do it outside", action);
}

void Graphs::expect_not_recording(const char* action) const {
  if (state_ == State::recording) expect_outside_step(action);
}

void Graphs::run(State state, FunctionRef<> step) {
  enter(state);
  try {
    step();
    stream_.handle();  // launches what it has held back
  } catch (...) {
    enter(State::outside);
    throw;
  }
  enter(State::outside);
}

void Graphs::enter(State state) {
  state_ = state;
  stream_.send_to(state == State::recording ? recorder_.get() : stream_.card().work_stream());
}

Owned<cudaGraphExec_t> Graphs::record(FunctionRef<> step) {
  const Card& card = stream_.card();
  if (recorder_ == nullptr) recorder_ = card.make_stream();
  cudaStream_t stream = recorder_.get();
  card.make_current();
  const std::shared_lock undisturbed(recording_lock());
  // In this mode, other threads may go on allocating.
  card.check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "record a step");
  cudaGraph_t graph = nullptr;
  try {
    run(State::recording, step);
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  card.check(cudaStreamEndCapture(stream, &graph), "record a step");
  const Owned<cudaGraph_t> recording(graph, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  card.check(cudaGraphInstantiateWithFlags(&ready, graph, 0), "record a step");
  return {ready, cudaGraphExecDestroy};
}

}  // namespace reel::kernels::gpu
