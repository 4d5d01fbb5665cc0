#pragma once

#include <hwy/targets.h>
#include <reel/kernels/error.h>

#include <cstddef>
#include <string>

namespace reel::kernels::cases {

/// From a table that HWY_EXPORT made, the function for one of Device::simd_targets(), or the best.
template <class Function, std::size_t Size>
Function for_target(const Function (&table)[Size], const std::string& simd) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (!simd.empty() && simd != hwy::TargetName(target)) continue;
    hwy::ChosenTarget chosen;
    chosen.Update(target);
    return table[Size == 1 ? 0 : chosen.GetIndex()];
  }
  throw Error("this processor has no {}", simd);
}

}  // namespace reel::kernels::cases
