#include <reel/kernels/device.h>
#include <reel/kernels/error.h>

#include "reference/arithmetic.h"
#include "reference/crf.h"
#include "reference/optimizer.h"
#include "reference/recurrent.h"
#include "reference/rows.h"
#include "reference/scores.h"
#include "reference/transformer.h"
#include "reference/unroll.h"

namespace reel {

Device Device::reference(DType real) {
  using kernels::reference::ReferenceBackend;
  if (real == DType::i32) throw Error("the reference backend computes in f32 or f64, not i32");
  const auto open = [real]() -> std::unique_ptr<kernels::Backend> {
    if (real == DType::f32) return std::make_unique<ReferenceBackend<float>>();
    return std::make_unique<ReferenceBackend<double>>();
  };
  return Device({.name = fmt::format("reference ({})", name_of(real)), .real = real, .open = open});
}

}  // namespace reel
