#include <reel/kernels/error.h>
#include <reel/tasks/choose_device.h>

#include <charconv>
#include <cstdio>
#include <map>
#include <span>
#include <string_view>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

namespace cases = kernels::cases;

constexpr int kLayerThreads = 2;

void print_help() {
  std::puts(
      "reel-bench [--device cpu|cuda|cuda:N] [--precision fp32|tf32|bf16]\n"
      "           [--threads N]   default: every core, and two for the layer/ rows\n"
      "           [--without nothing|persistent|tuning]   on a card, to see what that gains\n"
      "           [--simd NAME]   default: the best instruction set\n"
      "           [--model FILE --texts FILE]   adds the predict/ rows; one text a line\n"
      "           [--encoder NAME --texts FILE]   adds the encode/ rows\n"
      "and the options of");
  benchmark::PrintDefaultHelp();
}

int thread_count(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end())
    throw Error("--threads needs a number, not {}", text);
  return count;
}

/// Reads the arguments that Google Benchmark has left: `--name value` or `--name=value`.
Options parse(std::span<char*> arguments) {
  Options options;
  DeviceChoice choice{.name = "cpu"};
  std::string threads = "0";
  std::string without = "nothing";
  const std::map<std::string_view, std::string*> values = {
      {"--device", &choice.name},      {"--precision", &choice.precision},
      {"--threads", &threads},         {"--simd", &options.cpu.simd},
      {"--model", &options.model},     {"--texts", &options.texts},
      {"--encoder", &options.encoder}, {"--without", &without}};
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    const std::string_view name = argument.substr(0, argument.find('='));
    if (!values.contains(name)) throw Error("unknown option {}", argument);
    const bool joined = name != argument;
    if (!joined && next == arguments.end()) throw Error("{} needs a value", name);
    *values.at(name) = joined ? argument.substr(name.size() + 1) : *next++;
  }
  if (choice.name == "auto") throw Error("name the device to time: cpu, cuda or cuda:N");
  if ((options.model.empty() && options.encoder.empty()) != options.texts.empty())
    throw Error("--texts goes with --model or --encoder");
  options.cpu.threads = thread_count(threads);
  if (without != "nothing" &&
      (choice.name == "cpu" || (without != "persistent" && without != "tuning")))
    throw Error("--without takes persistent or tuning, on a card");
  choice.open_card = [&](CudaOptions card) {
    card.tuned = without != "tuning";
    card.persistent = without != "persistent";
    return Device::cuda(options.card.emplace(card));
  };
  choose_device(choice);  // throws if it cannot be had
  return options;
}

void register_on_card(const Options& options) {
  const Device device = Device::cuda(*options.card);
  const Precision precision = options.card->precision;
  const Subject card{
      precision == Precision::fp32 ? "cuda" : fmt::format("cuda-{}", name_of(precision)), device,
      std::make_shared<cases::Roofline>(cases::kernel_roofline(device)), true};
  benchmark::AddCustomContext("device", device.name());
  register_roofline(card);
  register_card_kernels(card, *options.card);
  register_layers(card);
  if (!options.model.empty()) register_prediction(options, device, device);
  if (!options.encoder.empty()) register_encoding(options, device);
}

void register_on_cpu(const Options& options) {
  const auto subject = [&](const std::string& label, int threads) {
    const CpuOptions cpu{.threads = threads, .simd = options.cpu.simd};
    return Subject{label, Device::cpu(cpu),
                   std::make_shared<cases::Roofline>(cases::cpu_roofline(cpu))};
  };
  const Subject all = subject("cpu", options.cpu.threads);
  const Subject one_thread = subject("cpu-1-thread", 1);
  benchmark::AddCustomContext("device", all.device.name());
  register_roofline(all);
  register_roofline(one_thread);
  register_cpu_kernels(all, one_thread, options.cpu);
  register_ladders(one_thread, options.cpu.simd);
  register_layers(options.cpu.threads > 0 ? all : subject("cpu", kLayerThreads));
  register_values();
  if (!options.model.empty()) register_prediction(options, one_thread.device, all.device);
  if (!options.encoder.empty()) register_encoding(options, all.device);
}

int run(const Options& options) {
  options.card ? register_on_card(options) : register_on_cpu(options);
  benchmark::AddCustomContext("precision",
                              std::string(name_of(options.card.value_or(CudaOptions{}).precision)));
  const bool any = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return any && failures() == 0 ? 0 : 1;
}

}  // namespace
}  // namespace reel::bench

int main(int argc, char** argv) {
  for (const std::string_view argument : std::span(argv, argc)) {
    // Google Benchmark would abort part way.
    if (!argument.starts_with("--benchmark_") || !argument.ends_with("format=csv")) continue;
    std::fputs("reel-bench: CSV needs the same counters in every row; ask for json\n", stderr);
    return 2;
  }
  benchmark::Initialize(&argc, argv, reel::bench::print_help);
  try {
    return reel::bench::run(reel::bench::parse({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "reel-bench: %s\n", error.what());
    return 1;
  }
}
