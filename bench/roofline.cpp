// Shows the roofs that the other rows are set against, as roofline/ROOF/DEVICE. A row's time is
// that of a billion operations or bytes.

#include "suites.h"
#include "timing.h"

namespace reel::bench {

void register_roofline(const Subject& subject) {
  const auto add = [&](const std::string& roof, const std::string& counter,
                       const kernels::cases::Rate& rate, Index capacity) {
    const auto body = [=, &rate, owner = subject.roofline](benchmark::State& state) {
      const double billions = rate() / 1e9;
      while (state.KeepRunning()) state.SetIterationTime(1 / billions);
      state.counters[counter] = billions;
      if (capacity > 0) state.counters["bytes"] = static_cast<double>(capacity);
    };
    add_benchmark("roofline/" + roof + "/" + subject.label, benchmark::kMillisecond, body)
        ->UseManualTime()
        ->Iterations(1);
  };
  add("peak", "GFLOP/s", subject.roofline->peak, 0);
  for (const auto& level : subject.roofline->levels) {
    add(level.name, "GB/s", level.bandwidth, level.capacity);
  }
}

}  // namespace reel::bench
