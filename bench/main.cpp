// The other files in this folder register their benchmarks before main begins.

#include <benchmark/benchmark.h>
#include <reel/kernels/device.h>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("device", reel::Device::cpu().name());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
