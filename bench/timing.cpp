#include "timing.h"

#include <exception>
#include <utility>

namespace reel::bench {
namespace {

int& failure_count() {
  static int count = 0;
  return count;
}

}  // namespace

benchmark::internal::Benchmark* add_benchmark(const std::string& name, benchmark::TimeUnit unit,
                                              std::function<void(benchmark::State&)> body) {
  const auto guarded = [run = std::move(body)](benchmark::State& state) {
    try {
      run(state);
    } catch (const std::exception& error) {
      ++failure_count();
      state.SkipWithError(error.what());
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->Unit(unit);
}

int failures() { return failure_count(); }

double time_steps(benchmark::State& state, kernels::Backend& backend, FunctionRef<> step,
                  int steps_in_a_graph) {
  const auto launch = [&] {
    backend.replay(0, [&] {
      for (int i = 0; i < steps_in_a_graph; ++i) step();
    });
  };
  launch();  // grows the arenas to their final size
  launch();  // records the graph
  backend.synchronize();

  const Index steps = round_up(static_cast<Index>(state.max_iterations), steps_in_a_graph);
  double seconds = 0;
  while (state.KeepRunningBatch(steps)) {  // once
    seconds = backend.seconds_of([&] {
      for (Index done = 0; done < steps; done += steps_in_a_graph) launch();
    });
    state.SetIterationTime(seconds);
  }
  backend.forget_replays();
  return seconds / static_cast<double>(steps);
}

}  // namespace reel::bench
