// Times each benchmark row of the case table, as kernel/NAME/DEVICE.

#include <reel/kernels/cases.h>
#include <reel/kernels/error.h>

#include <string>
#include <utility>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

namespace cases = kernels::cases;

constexpr int kStepsInACardsGraph = 16;

/// One row on one device. Google Benchmark calls it several times, and it is checked on the first.
class KernelBenchmark {
 public:
  KernelBenchmark(cases::Case row, Device device, int steps_in_a_graph)
      : row_(std::move(row)), device_(std::move(device)), steps_in_a_graph_(steps_in_a_graph) {}

  void operator()(benchmark::State& state) {
    cases::Workspace work(device_);
    const cases::Step step = row_.setup(work);
    if (!checked_) {
      step(work.backend());
      const std::string error = mismatch(row_, work.outputs(), expected(row_));
      if (!error.empty()) throw Error("{}", error);
      checked_ = true;
    }
    time_steps(state, work.backend(), [&] { step(work.backend()); }, steps_in_a_graph_);

    const auto billions_a_second = [](Index count) {
      return benchmark::Counter(1e-9 * static_cast<double>(count),
                                benchmark::Counter::kIsIterationInvariantRate);
    };
    state.counters["GFLOP/s"] = billions_a_second(row_.flops);
    state.counters["GB/s"] = billions_a_second(row_.bytes(device_.real()));
  }

 private:
  cases::Case row_;
  Device device_;
  int steps_in_a_graph_;
  bool checked_ = false;
};

void add(const cases::Case& row, const std::string& label, const Device& device,
         int steps_in_a_graph = 1) {
  add_benchmark("kernel/" + row.name + "/" + label, benchmark::kMicrosecond,
                KernelBenchmark(row, device, steps_in_a_graph));
}

void register_on_card(const DeviceChoice& choice) {
  const Device card = choose_device(choice);
  const std::string label = choice.precision == "tf32" ? "cuda-tf32" : "cuda";
  for (const cases::Case& row : cases::table()) {
    if (row.benchmark) add(row, label, card, kStepsInACardsGraph);
  }
}

void register_on_cpu() {
  const Device cpu = Device::cpu();
  const Device one_thread = Device::cpu({.threads = 1});
  const std::vector<cases::Variant> others = cases::variants();
  for (const cases::Case& row : cases::table()) {
    if (!row.benchmark) continue;
    add(row, "cpu", cpu);
    add(row, "cpu-1-thread", one_thread);
    for (const cases::Variant& variant : others) {
      if (variant.covers(row)) add(row, variant.name, variant.device);
    }
  }
}

}  // namespace

void register_kernels(const DeviceChoice& choice) {
  if (is_card(choice)) return register_on_card(choice);
  register_on_cpu();
}

}  // namespace reel::bench
