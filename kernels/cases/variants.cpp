// To try a kernel of your own, override it in a ForwardingBackend and add a line to variants().

#include <reel/kernels/cases.h>
#include <reel/kernels/cases/forwarding_backend.h>

#include <algorithm>

#include "cases/peers/peers.h"

namespace reel::kernels::cases {

bool Variant::covers(const Case& row) const {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& start) { return row.name.starts_with(start); });
}

std::vector<Variant> variants(const CpuOptions& options) {
  const Device cpu = Device::cpu(options);
  const Device one_thread = Device::cpu({.threads = 1, .simd = options.simd});
  std::vector<Variant> all = {
      {"openblas-1-thread", {"gemm/"}, device_with<OpenBlasGemm>(one_thread)},
  };
  add_onednn(all, "onednn", cpu);
  add_onednn(all, "onednn-1-thread", one_thread);
  return all;
}

std::vector<Variant> card_variants([[maybe_unused]] const CudaOptions& options) {
  std::vector<Variant> all;
#ifdef REEL_CUDA
  add_cublas(all, options);
  add_cudnn(all, options);
#endif
  return all;
}

}  // namespace reel::kernels::cases
