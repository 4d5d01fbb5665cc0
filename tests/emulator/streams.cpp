// The runtime's calls for streams, events, graphs and launches.

#include <memory>
#include <span>
#include <utility>

#include "emulator/grid.h"
#include "emulator/state.h"

namespace reel::emulator {

struct Event {
  bool keeps_time;
  Queue* queue = nullptr;
  Index works = 0;  // that were queued before it
};

struct Graph {
  std::vector<Work> works;
};

struct ReadyGraph {
  std::shared_ptr<const Graph> graph;
};

void Queue::add(Work work) {
  if (card != this_thread().card) throw Error("the stream is not on the current card");
  if (this_thread().recording == this) return recording.push_back(std::move(work));
  waiting.push_back(std::move(work));
  if (state().machine.schedule == Schedule::prompt) run_until(queued());
}

void Queue::run_until(Index count) {
  if (finished >= count) return;
  if (state().machine.schedule == Schedule::late) state().memory.forget_arena_poison();
  const DeviceMemory::Access access(state().memory);
  for (; finished < count; ++finished, waiting.pop_front()) {
    try {
      if (state().crash.empty()) waiting.front()();
    } catch (const Error& error) {
      state().crash = error.what();
    }
  }
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] {
    *stream = new Queue{.card = this_thread().card};
    state().queues.insert(*stream);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] {
    stream->run_until(stream->queued());
    state().queues.erase(stream);
    delete stream;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    expect_no_recording("cudaStreamSynchronize");
    ++state().calls.waits;
    stream->run_until(stream->queued());
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] { *event = new Event{(flags & cudaEventDisableTiming) == 0}; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] { *event = {event->keeps_time, stream, stream->queued()}; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    expect_no_recording("cudaEventSynchronize");
    if (event->queue == nullptr || event->queue->finished >= event->works) return;
    ++state().calls.waits;
    event->queue->run_until(event->works);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    for (const Event* event : {start, end}) {
      if (!event->keeps_time || event->queue == nullptr) throw Error("the event has no time");
      if (event->queue->finished < event->works) throw Error("the event is still to come");
    }
    *milliseconds = static_cast<float>(end->works - start->works);
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&] {
    expect_no_recording("cudaStreamBeginCapture");
    ++state().calls.recordings;
    this_thread().recording = stream;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    *graph = nullptr;
    if (std::exchange(this_thread().recording, nullptr) != stream) throw Error("not recording");
    std::vector<Work> works = std::exchange(stream->recording, {});
    if (std::exchange(stream->recording_spoilt, false)) throw Error("the recording was spoilt");
    *graph = new Graph{std::move(works)};
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] { delete graph; });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  return call([&] { *ready = new ReadyGraph{std::make_shared<Graph>(*graph)}; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  return call([&] { delete ready; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  return call([&] {
    expect_no_recording("cudaGraphLaunch");
    ++state().calls.graph_launches;
    stream->add([graph = ready->graph] {
      state().memory.forget_arena_poison();
      for (const Work& work : graph->works) work();
    });
  });
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::vector<std::uintptr_t> words, std::function<void()> thread) {
  return call([&] {
    const unsigned blocks = config.gridDim.x;
    const unsigned threads = config.blockDim.x;
    if (blocks < 1 || !std::in_range<int>(blocks) || threads < 1 || threads > 1024) {
      throw Error("invalid configuration: {} blocks of {} threads", blocks, threads);
    }
    if (words.size() * sizeof words[0] > 4096) throw Error("the arguments take over 4 KB");
    Launch shape{blocks, threads, config.dynamicSmemBytes};
    for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
      if (std::min(state().machine.generation, state().machine.compiled_generation) < 9) {
        throw Error("clusters and early starts need compute capability 9.0");
      }
      if (attribute.id == cudaLaunchAttributeClusterDimension)
        shape.cluster = attribute.val.clusterDim.x;
      shape.starts_early |= attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization;
    }
    if (shape.cluster > 8 || blocks % shape.cluster != 0) throw Error("invalid cluster size");
    if (shape.shared_bytes > std::max<std::size_t>(48 << 10, state().shared_bytes[kernel])) {
      throw Error("the kernel has not been allowed {} bytes of shared memory", shape.shared_bytes);
    }
    if (this_thread().recording == nullptr) ++state().calls.launches;
    config.stream->add([=, card = config.stream->card] {
      for (const std::uintptr_t word : words) state().memory.expect_no_stray_pointer(word, card);
      run_grid(shape, state().machine.schedule == Schedule::late, thread);
    });
  });
}

}  // namespace reel::emulator
