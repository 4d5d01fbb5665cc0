#include <reel/kernels/error.h>

#include <cstdio>
#include <span>
#include <string_view>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

void print_help() {
  std::puts("reel-bench [--device cpu|cuda|cuda:N] [--precision fp32|tf32], and the options of");
  benchmark::PrintDefaultHelp();
}

/// Reads the arguments that Google Benchmark has left: `--name value` or `--name=value`.
DeviceChoice parse(std::span<char*> arguments) {
  DeviceChoice choice{.name = "cpu"};
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    const std::string_view name = argument.substr(0, argument.find('='));
    if (name != "--device" && name != "--precision") throw Error("unknown option {}", argument);
    const bool joined = name != argument;
    if (!joined && next == arguments.end()) throw Error("{} needs a value", name);
    (name == "--device" ? choice.name : choice.precision) =
        joined ? argument.substr(name.size() + 1) : *next++;
  }
  if (choice.name == "auto") throw Error("name the device to time: cpu, cuda or cuda:N");
  return choice;
}

int run(const DeviceChoice& choice) {
  benchmark::AddCustomContext("device", choose_device(choice).name());
  benchmark::AddCustomContext("precision", choice.precision);
  register_kernels(choice);
  register_layers(choice);
  const bool any = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return any && failures() == 0 ? 0 : 1;
}

}  // namespace
}  // namespace reel::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, reel::bench::print_help);
  try {
    return reel::bench::run(reel::bench::parse({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reel-bench: %s\n", error.what());
    return 1;
  }
}
