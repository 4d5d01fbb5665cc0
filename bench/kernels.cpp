// Times rows of the case table, as kernel/ROW/DEVICE and as ladder/ROW/RUNG.

#include <reel/kernels/cases.h>
#include <reel/kernels/error.h>

#include <algorithm>
#include <string>
#include <utility>

#include "suites.h"
#include "timing.h"

namespace reel::bench {
namespace {

namespace cases = kernels::cases;

constexpr int kStepsInACardsGraph = 16;
constexpr Index kMostReferenceFlops = 1'100'000'000;  // about a second's worth

/// A row's devices are timed one after another, and the reference is slow, so its last answer is
/// kept.
const std::vector<cases::Output>& expected_of(const cases::Case& row) {
  static std::pair<std::string, std::vector<cases::Output>> last;
  if (last.first != row.name) last = {row.name, expected(row)};
  return last.second;
}

/// One row on one device. Google Benchmark calls it several times, and it is checked on the first.
class KernelBenchmark {
 public:
  KernelBenchmark(cases::Case row, Subject subject)
      : row_(std::move(row)), subject_(std::move(subject)) {}

  void operator()(benchmark::State& state) {
    const Index bytes = row_.bytes(subject_.device.real());
    const Index working_set = row_.working_set(subject_.device.real());
    // First, so that no peer's threads are about when a roof is measured.
    const double least_seconds = subject_.roofline->least_seconds(row_.flops, bytes, working_set);
    cases::Workspace work(subject_.device);
    const cases::Step step = row_.setup(work);
    if (!checked_) {
      step(work.backend());
      const std::string error = mismatch(row_, work.outputs(), expected_of(row_));
      if (!error.empty()) throw Error("{}", error);
      checked_ = true;
    }
    const double seconds = time_steps(
        state, work.backend(), [&] { step(work.backend()); },
        subject_.is_card ? kStepsInACardsGraph : 1);
    state.counters["GFLOP/s"] = static_cast<double>(row_.flops) / seconds / 1e9;
    state.counters["GB/s"] = static_cast<double>(bytes) / seconds / 1e9;
    state.counters["roofline%"] = 100 * least_seconds / seconds;
    state.SetLabel(subject_.roofline->level_for(working_set).name);
  }

 private:
  cases::Case row_;
  Subject subject_;
  bool checked_ = false;
};

void add(const std::string& suite, const cases::Case& row, const Subject& subject) {
  auto* added = add_benchmark(suite + "/" + row.name + "/" + subject.label, benchmark::kMicrosecond,
                              KernelBenchmark(row, subject));
  subject.is_card ? added->UseManualTime() : added->UseRealTime();
}

/// `variant`, on the hardware of `base`.
Subject beside(const Subject& base, const cases::Variant& variant) {
  return {variant.name, variant.device, base.roofline, base.is_card};
}

cases::Table timed_rows() {
  cases::Table rows = cases::table();
  std::erase_if(rows, [](const cases::Case& row) { return !row.benchmark; });
  return rows;
}

}  // namespace

void register_card_kernels(const Subject& card, const CudaOptions& options) {
  const std::vector<cases::Variant> variants = cases::card_variants(options);
  for (const cases::Case& row : timed_rows()) {
    add("kernel", row, card);
    for (const cases::Variant& variant : variants) {
      if (variant.covers(row)) add("kernel", row, beside(card, variant));
    }
  }
}

void register_cpu_kernels(const Subject& all, const Subject& one_thread,
                          const CpuOptions& options) {
  const Subject reference{"reference", Device::reference(DType::f32), one_thread.roofline};
  const std::vector<cases::Variant> variants = cases::variants(options);
  for (const cases::Case& row : timed_rows()) {
    add("kernel", row, all);
    add("kernel", row, one_thread);
    for (const cases::Variant& variant : variants) {
      const Subject& base = variant.device.driver().threads == 1 ? one_thread : all;
      if (variant.covers(row)) add("kernel", row, beside(base, variant));
    }
    if (row.flops <= kMostReferenceFlops) add("kernel", row, reference);
  }
}

void register_ladders(const Subject& one_thread, const std::string& simd) {
  const cases::Table rows = timed_rows();
  for (const cases::Ladder& ladder : cases::ladders(simd)) {
    for (const std::string& name : ladder.rows) {
      const auto row = std::ranges::find(rows, name, &cases::Case::name);
      if (row == rows.end()) throw Error("the table has no timed row {}", name);
      for (const cases::Variant& rung : ladder.rungs) add("ladder", *row, beside(one_thread, rung));
    }
  }
}

}  // namespace reel::bench
