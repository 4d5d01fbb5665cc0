#include "cases/ladders/ladders.h"

namespace reel::kernels::cases {

std::vector<Ladder> ladders(const std::string& simd) {
  const Device cpu = Device::cpu({.threads = 1, .simd = simd});
  return {gemm_ladder(cpu, simd), lstm_ladder(cpu, simd)};
}

}  // namespace reel::kernels::cases
