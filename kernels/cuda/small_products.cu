// Products too small to fill the card. For those, cuBLAS's large tiles leave most of it idle, and
// each is a launch, or two with a bias. Here tiles are small, and several products share one
// launch.

#include "cuda/cuda_backend.h"
#include "cuda/squares.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

constexpr int kSide = 32;  // of a block's tile
constexpr int kSpan = 64;  // of k, at a time
constexpr int kTeams = 4;  // of 64 threads, which share a span; each thread has 4 by 4 of the tile
constexpr int kLoads = kSide * kSpan / kBlock;

struct ProductList {
  std::array<Product, kMostProducts> products{};
  std::array<int, kMostProducts> ends{};  // of each one's blocks
};

/// A span of a or b as [k, side]. The four spare floats put neighbouring k in different banks.
using Span = std::array<std::array<float, kSide + 4>, kSpan>;

struct alignas(16) ProductMemory {
  Span a, b;
};

/// One thread's share of moving spans from a matrix: every eighth k, on one line of the tile.
class SpanLoader {
 public:
  /// The tile's lines are the matrix's from `first`. `along_k` says that k is its contiguous axis.
  __device__ SpanLoader(Index leading, bool along_k, Index first, Index lines)
      : line_(static_cast<int>(along_k ? threadIdx.x / 8 : threadIdx.x % kSide)),
        k_(static_cast<int>(along_k ? threadIdx.x % 8 : threadIdx.x / kSide)),
        exists_(first + line_ < lines),
        start_((first + line_) * (along_k ? leading : 1)),
        step_(along_k ? 1 : leading) {}

  __device__ void fetch(const Real* data, int first, int depth) {
    for (int i = 0; i < kLoads; ++i) {
      const int k = first + k_ + 8 * i;
      values_[i] = 0;
      if (exists_ && k < depth)
        values_[i] = data != nullptr ? as<float>(data)[start_ + k * step_] : 1;
    }
  }

  __device__ void put(Span& span) const {
    for (int i = 0; i < kLoads; ++i) span[k_ + 8 * i][line_] = values_[i];
  }

 private:
  int line_, k_;
  bool exists_;
  Index start_, step_;
  float values_[kLoads]{};
};

/// Writes the tile. The teams' sums meet where the spans were.
__device__ void add_teams(const Product& p, int top, int left, const Square& sums, int team,
                          int row, int column) {
  auto& memory = shared<ProductMemory>();
  const auto sum_of = [&](int own, int i) {
    return (own < 2 ? memory.a : memory.b)[own % 2 * kSide + i].data();
  };
  for (int i = 0; i < 4; ++i) four_at(sum_of(team, row + i) + column) = sums[i];
  __syncthreads();
  const int j = left + lane();
  for (int i = warp(); i < kSide && top + i < p.m && j < p.n; i += kBlock / kWarp) {
    float sum = 0;
    for (int own = 0; own < kTeams; ++own) sum += sum_of(own, i)[lane()];
    float& c = p.c[(top + i) * p.c_row + j];
    c = sum + (p.accumulate ? c : (p.bias != nullptr ? p.bias[j] : 0));
  }
}

__global__ void __launch_bounds__(kBlock, 2)
    multiply_tiles(const __grid_constant__ ProductList list) {
  int which = 0;
  while (static_cast<int>(blockIdx.x) >= list.ends[which]) ++which;
  const Product& p = list.products[which];
  const int tile = static_cast<int>(blockIdx.x) - (which > 0 ? list.ends[which - 1] : 0);
  const auto across = static_cast<int>(divide_up(p.n, kSide));
  const int top = tile / across * kSide;
  const int left = tile % across * kSide;
  SpanLoader a(p.a.leading, !p.a.transposed, top, p.m);
  SpanLoader b(p.b.leading, p.b.transposed, left, p.n);
  await_earlier_work();

  const int depth = p.live_depth != nullptr ? *p.live_depth : static_cast<int>(p.k);
  const auto spans = static_cast<int>(divide_up(depth, kSpan));
  const int all_spans = p.next_a != nullptr ? 2 * spans : spans;
  const auto fetch = [&](int span) {
    const bool is_next = span >= spans;
    const int first = (is_next ? span - spans : span) * kSpan;
    a.fetch(is_next ? p.next_a : p.a.data, first, depth);
    b.fetch(is_next ? p.next_b : p.b.data, first, depth);
  };

  auto& memory = shared<ProductMemory>();
  const int team = warp() / 2;
  const int row = static_cast<int>(threadIdx.x) % 64 / 8 * 4;
  const int column = lane() % 8 * 4;
  Square sums{};
  if (all_spans > 0) fetch(0);
  for (int span = 0; span < all_spans; ++span) {
    a.put(memory.a);
    b.put(memory.b);
    __syncthreads();
    if (span + 1 < all_spans) fetch(span + 1);  // it arrives while this one is multiplied
#pragma unroll
    for (int i = 0; i < kSpan / kTeams; ++i) {
      const int k = team * (kSpan / kTeams) + i;
      add_outer_product(sums, four_at(&memory.a[k][row]), four_at(&memory.b[k][column]));
    }
    __syncthreads();
  }

  add_teams(p, top, left, sums, team, row, column);
}

}  // namespace

bool CudaBackend::is_small(const Product& p) const {
  const Card& card = stream_.card();
  const Index depth = p.next_a != nullptr ? 2 * p.k : p.k;
  const Index work = round_up(p.m, kSide) * round_up(p.n, kSide) * std::max<Index>(depth, +kSpan);
  const Index most = Index{card.precision() == Precision::fp32 ? 160 : 40} << 20;
  return card.is_tuned() && depth <= 2048 && work <= most;
}

void CudaBackend::multiply_small(std::span<const Product> products) {
  ProductList list;
  int blocks = 0;
  for (std::size_t i = 0; i < products.size(); ++i) {
    const Product& p = list.products[i] = products[i];
    list.ends[i] = blocks += static_cast<int>(divide_up(p.m, kSide) * divide_up(p.n, kSide));
  }
  stream_.launch(multiply_tiles, {blocks}, list);
}

}  // namespace reel::kernels::gpu
