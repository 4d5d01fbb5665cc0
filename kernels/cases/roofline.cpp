#include <fmt/core.h>
#include <reel/kernels/arena.h>
#include <reel/kernels/cases/roofline.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>

#include "cases/probes.h"
#include "cpu/thread_pool.h"

namespace reel::kernels::cases {
namespace {

constexpr Index kMebibyte = Index{1} << 20;
constexpr Index kFloatBytes = sizeof(float);

/// A roof is the best of many short trials, since whatever else runs can only slow one down.
double best_rate(Index amount, FunctionRef<double&> time_trial) {
  constexpr double kSecondsInAll = 0.1;
  double least = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (int trial = 0; trial < 3 || spent < kSecondsInAll; ++trial) {
    double seconds = 0;
    time_trial(seconds);
    least = std::min(least, seconds);
    spent += seconds;
  }
  return static_cast<double>(amount) / least;
}

/// The rate of all threads together, when each does `amount` in `work(thread)`.
double rate_on_threads(int threads, Index amount, FunctionRef<Index> work) {
  ThreadPool pool(threads);
  return best_rate(threads * amount, [&](double& seconds) {
    const auto start = std::chrono::steady_clock::now();
    pool.run(threads, work);
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
}

double cpu_peak(const Probes& probes, int threads) {
  constexpr Index kFlops = 200'000'000;
  return rate_on_threads(threads, kFlops, [&](Index) { probes.multiply_add(kFlops, 0.5F); });
}

/// The best of three mixes of loads and stores, with `bytes` shared among the threads.
double cpu_bandwidth(const Probes& probes, int threads, Index bytes) {
  const Index count = round_up(bytes / threads / kFloatBytes, kProbeBlock);
  const Index passes = divide_up(64 * kMebibyte, count * kFloatBytes);
  const std::shared_ptr<void> memory = allocate_host(threads * count * kFloatBytes);
  auto* const x = static_cast<float*>(memory.get());
  std::fill_n(x, threads * count, 1.0F);
  const Index read = passes * count * kFloatBytes;
  const auto rate = [&](Index moved, const auto& probe) {
    return rate_on_threads(threads, moved, [&](Index thread) { probe(x + thread * count); });
  };
  const Index half = count / 2;
  return std::max(
      {rate(read, [&](float* own) { probes.read(own, count, passes); }),
       rate(read * 3 / 2, [&](float* own) { probes.rewrite(own, own + half, half, passes); }),
       rate(read * 2, [&](float* own) { probes.rewrite(own, own, count, passes); })});
}

/// The bytes in each level of the first core's data caches. Usual sizes if Linux does not say.
std::vector<Index> cache_sizes() {
  std::vector<Index> sizes;
  for (int index = 0;; ++index) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", index);
    std::string type;
    Index kibibytes = 0;
    std::ifstream(folder + "type") >> type;
    std::ifstream(folder + "size") >> kibibytes;
    if (kibibytes == 0) break;
    if (type != "Instruction") sizes.push_back(kibibytes * 1024);
  }
  if (sizes.empty()) return {kMebibyte / 32, kMebibyte / 2, 16 * kMebibyte};
  return sizes;
}

/// With `calls` of `kernel` in each replay, since one may be briefer than a launch.
double kernel_rate(Backend& backend, Index amount, int calls, FunctionRef<> kernel) {
  const auto launch = [&] {
    backend.replay(0, [&] {
      for (int i = 0; i < calls; ++i) kernel();
    });
  };
  const double rate =
      best_rate(calls * amount, [&](double& seconds) { seconds = backend.seconds_of(launch); });
  backend.forget_replays();
  return rate;
}

/// Random, since a card draws less power on zeros, and then runs faster than any real product.
std::shared_ptr<void> random_floats(Backend& backend, Index count) {
  const int step = 0;
  const std::shared_ptr<void> key = backend.allocate(sizeof step);
  backend.upload(key.get(), &step, sizeof step);
  std::shared_ptr<void> floats = backend.allocate(count * kFloatBytes);
  backend.random({{1, static_cast<const int*>(key.get()), 0},
                  Distribution::uniform,
                  0,
                  1,
                  count,
                  static_cast<Real*>(floats.get())});
  backend.synchronize();
  return floats;
}

double gemm_rate(const Device& device, Index side) {
  const std::unique_ptr<Backend> backend = device.driver().open();
  const std::shared_ptr<void> in = random_floats(*backend, side * side);
  const std::shared_ptr<void> out = backend->allocate(side * side * kFloatBytes);
  const Matrix square{static_cast<const Real*>(in.get()), side};
  const GemmArgs args{side, side, side, square, square, static_cast<Real*>(out.get())};
  return kernel_rate(*backend, 2 * side * side * side, 1, [&] { backend->gemm(args); });
}

/// `bytes` counts the source and the copy.
double copy_rate(const Device& device, Index bytes) {
  const std::unique_ptr<Backend> backend = device.driver().open();
  const Index count = bytes / 2 / kFloatBytes;
  const std::shared_ptr<void> in = random_floats(*backend, count);
  const std::shared_ptr<void> out = backend->allocate(count * kFloatBytes);
  const CopyArgs args{{1, {count}, out.get(), {1}, {in.get(), {1}}}, DType::f32, DType::f32};
  return kernel_rate(*backend, bytes, 16, [&] { backend->copy(args); });
}

}  // namespace

const MemoryLevel& Roofline::level_for(Index working_set) const {
  return *std::find_if(levels.begin(), levels.end() - 1,
                       [&](const MemoryLevel& level) { return working_set <= level.capacity; });
}

double Roofline::least_seconds(Index flops, Index bytes, Index working_set) const {
  return std::max(static_cast<double>(flops) / peak(),
                  static_cast<double>(bytes) / level_for(working_set).bandwidth());
}

Roofline cpu_roofline(const CpuOptions& options) {
  const int threads = Device::cpu(options).driver().threads;
  const Probes probes = probes_for(options.simd);
  Roofline roofline{Rate([=] { return cpu_peak(probes, threads); })};
  const auto add_level = [&](const std::string& name, Index capacity, Index bytes) {
    roofline.levels.push_back(
        {name, capacity, Rate([=] { return cpu_bandwidth(probes, threads, bytes); })});
  };
  Index below = 0;  // the capacity of the level before
  int level = 0;
  for (const Index size : cache_sizes()) {
    const Index capacity = ++level <= 2 ? threads * size : size;  // cores share the third
    if (capacity <= below) continue;
    // Well inside this level, and well outside the one before.
    const Index bytes = below == 0 ? capacity / 2 : std::min(4 * below, (below + capacity) / 2);
    add_level(fmt::format("L{}", level), capacity, bytes);
    below = capacity;
  }
  add_level("memory", 0, std::min(8 * below, 1024 * kMebibyte));
  return roofline;
}

Roofline kernel_roofline(const Device& device, Index side) {
  const Index square = side * side * kFloatBytes;
  const auto copying = [=](Index bytes) { return Rate([=] { return copy_rate(device, bytes); }); };
  return {Rate([=] { return gemm_rate(device, side); }),
          {{"cache", square / 2, copying(square / 4)}, {"memory", 0, copying(8 * square)}}};
}

}  // namespace reel::kernels::cases
