#include "cases/probes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cases/probes.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// Runs `next(sum, round, chain)` on independent sums, enough to hide its latency.
template <Index Chains, class F>
HWY_INLINE float run_chains(Index rounds, const F& next) {
  Vector sums[Chains];
  HWY_UNROLL(24)
  for (Index i = 0; i < Chains; ++i) sums[i] = hn::Set(Full(), static_cast<float>(i));
  for (Index round = 0; round < rounds; ++round) {
    HWY_UNROLL(24) for (Index i = 0; i < Chains; ++i) sums[i] = next(sums[i], round, i);
  }
  HWY_UNROLL(24) for (Index i = 1; i < Chains; ++i) sums[0] = sums[0] + sums[i];
  return hn::GetLane(hn::SumOfLanes(Full(), sums[0]));
}

float probe_multiply_add(Index flops, float factor) {
  constexpr Index kChains =
      HWY_ARCH_ARM || HWY_TARGET <= HWY_AVX3 ? 24 : 14;  // of 32 or 16 registers
  const Vector by = hn::Set(Full(), factor);
  return run_chains<kChains>(flops / (2 * kChains * kLanes),
                             [&](Vector sum, Index, Index) { return hn::MulAdd(sum, by, by); });
}

float probe_read(const float* x, Index count, Index passes) {
  constexpr Index kChains = 8;
  float total = 0;
  for (Index pass = 0; pass < passes; ++pass) {
    total += run_chains<kChains>(count / (kChains * kLanes), [&](Vector sum, Index round, Index i) {
      return sum + hn::Load(Full(), x + (round * kChains + i) * kLanes);
    });
    asm volatile("" ::: "memory");  // or one pass could stand for all
  }
  return total;
}

float probe_rewrite(float* x, const float* y, Index count, Index passes) {
  const Full d;
  for (Index pass = 0; pass < passes; ++pass) {
    HWY_UNROLL(8) for (Index i = 0; i < count; i += kLanes) {
      hn::Store(hn::Max(hn::Load(d, x + i), hn::Load(d, y + i)), d, x + i);
    }
    asm volatile("" ::: "memory");
  }
  return x[0];
}

cases::Probes target_probes() { return {probe_multiply_add, probe_read, probe_rewrite}; }

}  // namespace
}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "cases/simd_target.h"

namespace reel::kernels {

HWY_EXPORT(target_probes);

cases::Probes cases::probes_for(const std::string& simd) {
  return for_target(HWY_DISPATCH_TABLE(target_probes), simd)();
}

}  // namespace reel::kernels
#endif
