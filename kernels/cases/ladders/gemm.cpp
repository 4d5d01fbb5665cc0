// c = a b for dense a [m, k] and b [k, n], from three loops up to reel's own kernel.

#include <algorithm>

#include "cases/ladders/ladders.h"
#include "cases/peers/peers.h"
#include "shared/cast.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cases/ladders/gemm.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// The definition. Each addition waits for the one before, and b is read down its columns, a cache
/// line for each element.
void naive_gemm(const GemmArgs& args) {
  const float* a = as<float>(args.a.data);
  const float* b = as<float>(args.b.data);
  for (Index i = 0; i < args.m; ++i) {
    for (Index j = 0; j < args.n; ++j) {
      float sum = 0;
      for (Index p = 0; p < args.k; ++p) sum += a[i * args.k + p] * b[p * args.n + j];
      as<float>(args.c)[i * args.n + j] = sum;
    }
  }
}

/// Columns from `first` on of row i of c, as a weighted sum of b's rows.
void sum_rows_of_b(const GemmArgs& args, Index i, Index first) {
  const float* a = as<float>(args.a.data) + i * args.k;
  const float* b = as<float>(args.b.data) + first;
  float* c = as<float>(args.c) + i * args.n + first;
  const Index count = args.n - first;
  std::fill_n(c, count, 0.0F);
  for (Index p = 0; p < args.k && count > 0; ++p) add_scaled(c, a[p], b + p * args.n, count);
}

/// The inner loops swapped, so that b is read along its rows, a vector at a time. Each
/// multiply-add still costs two loads and a store.
void vectorised_gemm(const GemmArgs& args) {
  for (Index i = 0; i < args.m; ++i) sum_rows_of_b(args, i, 0);
}

constexpr Index kRungRows = 4;
constexpr Index kRungVectors = 2;

/// The tile of c at (i, j) stays in registers for the whole of k. Six loads feed eight
/// multiply-adds, which do not wait for each other.
void multiply_in_registers(const GemmArgs& args, Index i, Index j) {
  const Full d;
  const float* a = as<float>(args.a.data) + i * args.k;
  const float* b = as<float>(args.b.data) + j;
  Vector sums[kRungRows * kRungVectors];
  HWY_UNROLL(8) for (Vector& sum : sums) sum = hn::Zero(d);
  for (Index p = 0; p < args.k; ++p) {
    HWY_UNROLL(8) for (Index s = 0; s < kRungRows * kRungVectors; ++s) {
      const Vector left = hn::Set(d, a[s / kRungVectors * args.k + p]);
      const Vector right = hn::LoadU(d, b + p * args.n + s % kRungVectors * kLanes);
      sums[s] = hn::MulAdd(left, right, sums[s]);
    }
  }
  float* c = as<float>(args.c) + i * args.n + j;
  HWY_UNROLL(8) for (Index s = 0; s < kRungRows * kRungVectors; ++s) {
    hn::StoreU(sums[s], d, c + s / kRungVectors * args.n + s % kRungVectors * kLanes);
  }
}

/// Whole tiles in registers, and the edges as in vectorised_gemm. b is read where it lies, so a
/// wide one falls out of the cache: packing it is what reel's own kernel adds.
void tiled_gemm(const GemmArgs& args) {
  constexpr Index kColumns = kRungVectors * kLanes;
  const Index rows = args.m / kRungRows * kRungRows;
  const Index columns = args.n / kColumns * kColumns;
  for (Index j = 0; j < columns; j += kColumns) {
    for (Index i = 0; i < rows; i += kRungRows) multiply_in_registers(args, i, j);
  }
  for (Index i = 0; i < args.m; ++i) sum_rows_of_b(args, i, i < rows ? columns : 0);
}

}  // namespace
}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "cases/simd_target.h"

namespace reel::kernels {

HWY_EXPORT(naive_gemm);
HWY_EXPORT(vectorised_gemm);
HWY_EXPORT(tiled_gemm);

cases::Ladder cases::gemm_ladder(const Device& cpu, const std::string& simd) {
  const std::vector<std::string> covered = {"gemm/nn/"};
  const auto with = [&](const auto& table) { return device_with(cpu, for_target(table, simd)); };
  return {{"gemm/nn/32x512x128", "gemm/nn/256x256x256", "gemm/nn/64x2048x512"},
          {{"naive", covered, with(HWY_DISPATCH_TABLE(naive_gemm))},
           {"vectorised", covered, with(HWY_DISPATCH_TABLE(vectorised_gemm))},
           {"blas", covered, device_with<OpenBlasGemm>(cpu)},
           {"register-tile", covered, with(HWY_DISPATCH_TABLE(tiled_gemm))},
           {"packed", covered, cpu}}};
}

}  // namespace reel::kernels
#endif
