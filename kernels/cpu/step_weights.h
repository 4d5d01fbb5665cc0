// The weights inside the loop through time; simd.h explains the guard.
#if defined(REEL_CPU_STEP_WEIGHTS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_STEP_WEIGHTS_H
#undef REEL_CPU_STEP_WEIGHTS_H
#else
#define REEL_CPU_STEP_WEIGHTS_H
#endif

#include <algorithm>

#include "cpu/gemm.h"
#include "shared/cast.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {

/// W as a pass multiplies by it: transposed on the way back, and packed once for all its steps.
/// Each thread packs a copy for itself, unless W is too large for a core's own cache anyway.
class StepWeights {
 public:
  StepWeights(Team& team, const RecurrentArgs& args, bool transposed)
      : args_(args),
        transposed_(transposed),
        k_(transposed ? args.width() : args.hidden),
        n_(transposed ? args.hidden : args.width()) {
    constexpr Index kMostOwn = 1 << 18;
    in_place_ = args.packing.used_rows() <= kTileRows && reads_in_place(1, view(0), k_, n_);
    if (in_place_ || size() <= kMostOwn) return;
    shared_ = team.scratch().take<float>(args.directions * size());
    const Index each = divide_up(n_, kTileColumns);
    team.for_each(args.directions * each, k_ * kTileColumns, [&](Index panel) {
      const Index j = panel % each * kTileColumns;
      pack(view(panel / each).from(0, j), k_, std::min(kTileColumns, n_ - j),
           shared_ + panel / each * size() + j * k_);
    });
  }

  View view(Index direction) const {
    const View w{as<float>(args_.weights[direction].w), args_.width()};
    return transposed_ ? w.transposed() : w;
  }

  /// The floats that a thread's `panels` must hold.
  Index room() const { return shared_ != nullptr ? 0 : size(); }

  Frozen packed(int direction, float* panels) const {
    if (in_place_) return {};
    if (shared_ != nullptr) return {shared_ + direction * size()};
    pack(view(direction), k_, n_, panels);
    return {panels};
  }

 private:
  Index size() const { return packed_size(k_, n_); }

  const RecurrentArgs& args_;
  bool transposed_, in_place_;
  Index k_, n_;
  float* shared_ = nullptr;
};

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
