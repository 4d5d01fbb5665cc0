#include "cuda/driver.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "cuda/cuda_backend.h"

namespace reel::kernels::gpu {
namespace {

/// 8, 12, 16, 24, 32, 48 and so on: few enough shapes to record each, and at most a third spare.
Index bucket_for(Index exact) {
  const auto power = static_cast<Index>(std::bit_ceil<std::size_t>(std::max<Index>(exact, 8)));
  return power > 8 && exact <= power / 4 * 3 ? power / 4 * 3 : power;
}

}  // namespace

Device::Driver driver_for(const CudaOptions& options) {
  constexpr std::array kProductErrors = {0.0, 0x1p-10, 0x1p-8};
  const Card card(options);
  const CublasLibrary cublas;
  return {.name = card.name(),
          .open = [=] { return std::make_unique<CudaBackend>(card, cublas); },
          .capacity = bucket_for,
          .product_error = kProductErrors[std::to_underlying(options.precision)]};
}

}  // namespace reel::kernels::gpu
