// Times each benchmark row of the case table, as kernel/NAME/DEVICE.

#include <benchmark/benchmark.h>
#include <reel/kernels/cases.h>

#include <optional>
#include <string>
#include <utility>

namespace reel::kernels::cases {
namespace {

/// One row on one device. Google Benchmark calls it several times, and it is checked on the first.
class KernelBenchmark {
 public:
  KernelBenchmark(Case row, Device device) : row_(std::move(row)), device_(std::move(device)) {}

  void operator()(benchmark::State& state) {
    Workspace work(device_);
    Backend& backend = work.backend();
    const Step step = row_.setup(work);
    step(backend);  // also warms the caches and the backend's scratch memory
    if (!error_) error_ = mismatch(row_, work.outputs(), expected(row_));
    if (!error_->empty()) return state.SkipWithError(error_->c_str());

    for ([[maybe_unused]] auto iteration : state) {
      step(backend);
      backend.synchronize();
    }
    const auto billions_a_second = [](Index count) {
      return benchmark::Counter(1e-9 * static_cast<double>(count),
                                benchmark::Counter::kIsIterationInvariantRate);
    };
    state.counters["GFLOP/s"] = billions_a_second(row_.flops);
    state.counters["GB/s"] = billions_a_second(row_.bytes(device_.real()));
  }

 private:
  Case row_;
  Device device_;
  std::optional<std::string> error_;
};

void add(const Case& row, const std::string& label, const Device& device) {
  const std::string name = "kernel/" + row.name + "/" + label;
  benchmark::RegisterBenchmark(name.c_str(), KernelBenchmark(row, device))
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

bool register_kernels() {
  const Device cpu = Device::cpu();
  const Device one_thread = Device::cpu({.threads = 1});
  const std::vector<Variant> others = variants();
  for (const Case& row : table()) {
    if (!row.benchmark) continue;
    add(row, "cpu", cpu);
    add(row, "cpu-1-thread", one_thread);
    for (const Variant& variant : others) {
      if (variant.covers(row)) add(row, variant.name, variant.device);
    }
  }
  return true;
}

[[maybe_unused]] const bool kRegistered = register_kernels();

}  // namespace
}  // namespace reel::kernels::cases
