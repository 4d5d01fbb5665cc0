#pragma once

#include <benchmark/benchmark.h>
#include <reel/kernels/backend.h>

#include <functional>
#include <string>

namespace reel::bench {

/// Registers `body`, which then needs its kind of time. If it throws, its row shows the cause and
/// the others still run.
benchmark::internal::Benchmark* add_benchmark(const std::string& name, benchmark::TimeUnit unit,
                                              std::function<void(benchmark::State&)> body);

/// How many benchmarks have thrown.
int failures();

/// Times `step` as a trainer runs it: replayed, with one wait for the device after the last. A step
/// that is briefer than a graph's launch should share its graph with copies of itself. Returns the
/// seconds of one step by the device's own clock, which are also the row's manual time.
double time_steps(benchmark::State& state, kernels::Backend& backend, FunctionRef<> step,
                  int steps_in_a_graph = 1);

}  // namespace reel::bench
