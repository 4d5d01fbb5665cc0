#include <fmt/format.h>
#include <reel/kernels/device.h>
#include <reel/kernels/error.h>

#include "cpu/cores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/device.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"

#if HWY_ONCE
namespace reel {
namespace kernels {
namespace {

using Opener = std::unique_ptr<Backend> (*)(std::shared_ptr<ThreadPool>);

// Highway's own dispatch keeps its choice in a global. Ours belongs to the device.
Opener opener_for(std::int64_t target) {
  const std::pair<std::int64_t, Opener> openers[] = {{HWY_AVX3, HWY_CHOOSE_AVX3(open_backend)},
                                                     {HWY_AVX2, HWY_CHOOSE_AVX2(open_backend)},
                                                     {HWY_SSE4, HWY_CHOOSE_SSE4(open_backend)},
                                                     {HWY_NEON, HWY_CHOOSE_NEON(open_backend)}};
  for (const auto& [known, opener] : openers) {
    if (known == target) return opener;
  }
  return HWY_CHOOSE_FALLBACK(open_backend);
}

/// Those that this build has and this processor runs, best first. Highway's own test is in its
/// shared library, which spends 3 ms of every start on calibrating a timer.
std::vector<std::int64_t> usable_targets() {
  std::int64_t usable = HWY_TARGETS;
#if HWY_ARCH_X86
  __builtin_cpu_init();  // in case a constructor got here first
  if (!(__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")))
    usable &= ~HWY_AVX3;
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")))
    usable &= ~(HWY_AVX3 | HWY_AVX2);
  if (!__builtin_cpu_supports("sse4.2")) usable &= ~HWY_SSE4;
#endif
  std::vector<std::int64_t> targets;
  for (; usable != 0; usable &= usable - 1) targets.push_back(usable & -usable);
  return targets;
}

}  // namespace
}  // namespace kernels

std::vector<std::string> Device::simd_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : kernels::usable_targets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

Device Device::cpu(const CpuOptions& options) {
  constexpr int kMaxThreads = 1024;
  if (options.real != DType::f32) {
    throw Error("the CPU backend has no {}; the reference backend has f64", name_of(options.real));
  }
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw Error("the thread count must be from 0 to {}, not {}", kMaxThreads, options.threads);
  }
  for (const std::int64_t target : kernels::usable_targets()) {
    if (!options.simd.empty() && options.simd != hwy::TargetName(target)) continue;
    const int threads = options.threads > 0 ? options.threads : kernels::usable_cores();
    auto pool = std::make_shared<kernels::ThreadPool>(threads);
    return Device(
        {.name = fmt::format("cpu ({}, {} thread{})", hwy::TargetName(target), threads,
                             threads == 1 ? "" : "s"),
         .open = [pool, open = kernels::opener_for(target)] { return open(pool); },
         .threads = threads,
         .share = [pool](Index parts, FunctionRef<Index> job) { pool->run(parts, job); }});
  }
  throw Error("this processor has no {}; it has {}", options.simd, fmt::join(simd_targets(), ", "));
}

}  // namespace reel
#endif
