// Which of reel's own tiles and cuBLAS does a product, and what cuBLAS needs done first.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

// Below this many multiplications, rounding both sides to bf16 takes longer than it saves.
constexpr Index kLeastForBfloat = Index{1} << 30;

__device__ void store(float value, float& to) { to = value; }
__device__ void store(float value, Bfloat& to) { to = to_bfloat(value); }

/// A thread for each element of `out`. Rows from *live on become zeros.
template <class T>
__global__ void copy_rows(const float* from, Index leading, Index rows, Index columns,
                          const int* live, T* out) {
  await_earlier_work();
  const Index row = thread_index() / columns;
  if (row >= rows) return;
  const bool counts = live == nullptr || row < *live;
  store(counts ? from[row * leading + thread_index() % columns] : 0, out[thread_index()]);
}

}  // namespace

void CudaBackend::gemm(const GemmArgs& args) {
  multiply(std::array{Product{args.m, args.n, args.k, args.a, args.b, as<float>(args.c), args.n,
                              args.accumulate, as<float>(args.bias)}});
}

void CudaBackend::multiply(std::span<const Product> products) {
  std::array<Product, kMostProducts> small{};
  std::size_t count = 0;
  for (const Product& p : products) {
    if (p.m == 0 || p.n == 0) continue;
    if (is_small(p)) {
      small.at(count++) = p;
    } else {
      multiply_large(p);
    }
  }
  multiply_small(std::span(small).first(count));
}

Matrix CudaBackend::dense_copy(const Matrix& matrix, Index rows, Index columns, bool bfloat,
                               const int* live) {
  if (matrix.transposed) std::swap(rows, columns);
  void* out = scratch_.take_bytes(rows * columns * (bfloat ? 2 : 4));
  const auto copy = [&](auto kernel, auto* to) {
    stream_.launch(kernel, threads_for(rows * columns), as<float>(matrix.data), matrix.leading,
                   rows, columns, live, to);
  };
  bfloat ? copy(copy_rows<Bfloat>, static_cast<Bfloat*>(out))
         : copy(copy_rows<float>, static_cast<float*>(out));
  return {static_cast<const Real*>(out), columns, matrix.transposed};
}

void CudaBackend::multiply_large(Product p) {
  if (p.a.data == nullptr && p.k > 0) return add_rows(p.b.data, p.k, p.n, as_real(p.c));
  if (!p.accumulate && (p.bias != nullptr || p.k == 0)) {
    // The bias, or zeros without one.
    copy({{2, {p.m, p.n}, p.c, {p.c_row, 1}, {p.bias, {0, 1}}}, DType::f32, DType::f32});
    p.accumulate = true;
  }
  if (p.k == 0) return;
  const Card& card = stream_.card();
  const bool bfloat = card.precision() == Precision::bf16 &&
                      (!card.is_tuned() || p.m * p.n * p.k >= kLeastForBfloat);
  for (const auto& [a, b] : {std::pair(p.a.data, p.b.data), std::pair(p.next_a, p.next_b)}) {
    if (a == nullptr) return;
    const Arena::Frame frame(scratch_);
    Product term = p;
    term.a.data = a;
    term.b.data = b;
    // What lies past the live depth may be a NaN, which b's zeros would not keep out.
    if (bfloat || p.live_depth != nullptr)
      term.a = dense_copy(term.a, p.m, p.k, bfloat, p.live_depth);
    if (bfloat) term.b = dense_copy(term.b, p.k, p.n, bfloat);
    cublas().multiply(term, bfloat);
    p.accumulate = true;
  }
}

Cublas& CudaBackend::cublas() {
  if (!cublas_) cublas_.emplace(cublas_library_, stream_);
  return *cublas_;
}

}  // namespace reel::kernels::gpu
