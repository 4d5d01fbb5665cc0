// Matrix products for the other CPU kernels; simd.h explains the guard.
#if defined(REEL_CPU_GEMM_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REEL_CPU_GEMM_H
#undef REEL_CPU_GEMM_H
#else
#define REEL_CPU_GEMM_H
#endif

#include <span>

#include "cpu/product.h"
#include "cpu/simd.h"
#include "cpu/team.h"

namespace reel::kernels::HWY_NAMESPACE {

// The tile of c that stays in registers: 12 of AVX2's 16, or 24 of the 32 that AVX-512 and NEON
// have. The scalar target takes the wide tile too, so that every machine tests both.
inline constexpr Index kTileRows = 6;
inline constexpr Index kTileVectors = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 2 : 4;
inline constexpr Index kTileColumns = kTileVectors * kLanes;

/// Shares independent products among the team's threads.
void multiply(Team& team, std::span<const Product> products);

/// A right-hand matrix that one thread multiplies by many times, as a time loop does its weights.
/// It is packed on first need, into the order that the tiles read it in.
class ReusedMatrix {
 public:
  /// The floats that `panels` must hold for a [k, n] matrix.
  static Index room(Index k, Index n) { return round_up(k * round_up(n, kTileColumns), 16); }

  ReusedMatrix(View b, float* panels) : b_(b), panels_(panels) {}

  View view() const { return b_; }

  /// `product.b` is view().
  void multiply(const Product& product);

 private:
  View b_;
  float* panels_;
  bool packed_ = false;
};

}  // namespace reel::kernels::HWY_NAMESPACE

#endif
