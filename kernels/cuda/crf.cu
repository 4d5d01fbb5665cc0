// The CRF and Viterbi's algorithm. A block walks one sequence, and within it a team of lanes takes
// each tag and shares the tags that could come before or after it.
//
// Each step's scores are lowered by the top score of the step before. They then stay near zero,
// where a float is precise, however long the sequence is.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

constexpr int kTeam = 4;

Grid block_a_sequence(const Chain& chain) {
  return {chain.packing.batch, block_of(chain.tags * kTeam)};
}

/// Combines `term(tag)` over all tags, for the whole team. The whole warp must call this.
template <class T, class Op, class Term>
__device__ T over_tags(Index tags, T start, Op op, const Term& term) {
  for (int tag = lane() % kTeam; tag < tags; tag += kTeam) start = op(start, term(tag));
  return combine_lanes(start, op, 1, kTeam);
}

template <class Term>
__device__ float top_of(Index tags, const Term& term) {
  return over_tags(tags, -kInfinity, Max{}, term);
}

template <class Term>
__device__ Best best_of(Index tags, const Term& term) {
  return over_tags(tags, Best::none(), Max{}, [&](int tag) { return Best{term(tag), tag}; });
}

template <class Term>
__device__ float log_sum_exp(Index tags, const Term& term) {
  const float top = top_of(tags, term);
  const float sum = over_tags(tags, 0.0F, Sum{}, [&](int tag) { return expf(term(tag) - top); });
  return top == -kInfinity ? top : top + logf(sum);
}

/// Has a team `find` each tag's result, and one of its lanes `keep` it. Then the block may read
/// them. Teams with no tag left repeat the last, as a warp's lanes must all take part.
template <class Find, class Keep>
__device__ void for_each_tag(Index tags, const Find& find, const Keep& keep) {
  for (Index first = 0; first < tags; first += blockDim.x / kTeam) {
    const Index tag = first + threadIdx.x / kTeam;
    const auto result = find(tag < tags ? tag : tags - 1);
    if (tag < tags && lane() % kTeam == 0) keep(tag, result);
  }
  __syncthreads();
}

__device__ float emission(const Chain& chain, Index row, Index tag) {
  return as<float>(chain.emissions)[row * chain.tags + tag];
}

__device__ float transition(const Chain& chain, Index from, Index to) {
  return as<float>(chain.transitions)[from * chain.tags + to];
}

/// Each array is [rows, tags].
struct Lattice {
  CrfArgs args;
  float* arrival;      // the paths into a tag, combined
  float* alpha;        // the same with the tag's emission, lowered
  float* probability;  // that the path has this tag here

  /// The probability of a move: the later tag's, times the earlier one's share of its arrival.
  __device__ float flow(Index before, Index from, Index row, Index to) const {
    const Index tags = args.chain.tags;
    const float later = probability[row * tags + to];
    if (later == 0) return 0;
    return later * expf(alpha[before * tags + from] + transition(args.chain, from, to) -
                        arrival[row * tags + to]);
  }

  __device__ bool is_label(Index row, Index tag) const {
    return args.labels != nullptr && args.labels[row] == tag;
  }

  __device__ float emission_slope(Index row, Index tag) const {
    return probability[row * args.chain.tags + tag] - (is_label(row, tag) ? 1.0F : 0.0F);
  }
};

/// The forward algorithm. Returns how much it lowered the last alpha by, in all.
__device__ double fill_alpha(const Lattice& lattice, Index seq) {
  const Chain& chain = lattice.args.chain;
  const Index tags = chain.tags;
  double lowered = 0;
  const float* before = nullptr;
  for (int t = 0; t < chain.packing.lengths[seq]; ++t) {
    const Index row = chain.packing.row(seq, t);
    const float top = t > 0 ? top_of(tags, [&](int tag) { return before[tag]; }) : 0;
    lowered += top;
    for_each_tag(
        tags,
        [&](Index to) {
          if (t == 0) return transition(chain, chain.start_row(), to);
          return log_sum_exp(tags,
                             [&](int from) { return before[from] + transition(chain, from, to); });
        },
        [&](Index to, float arrival) {
          lattice.arrival[row * tags + to] = arrival;
          lattice.alpha[row * tags + to] = arrival - top + emission(chain, row, to);
        });
    before = lattice.alpha + row * tags;
  }
  return lowered;
}

/// Goes back from the end, sharing each tag's probability among the tags before it. Returns log Z,
/// as lowered as the last alpha.
__device__ float fill_probability(const Lattice& lattice, Index seq) {
  const Chain& chain = lattice.args.chain;
  const Index tags = chain.tags;
  const int length = chain.packing.lengths[seq];
  Index row = chain.packing.row(seq, length - 1);
  const auto keep = [&](Index tag, float p) { lattice.probability[row * tags + tag] = p; };
  const auto ending = [&](Index tag) {
    return lattice.alpha[row * tags + tag] + transition(chain, chain.end_row(), tag);
  };
  const float log_z = log_sum_exp(tags, ending);
  for_each_tag(tags, [&](Index tag) { return expf(ending(tag) - log_z); }, keep);

  for (int t = length - 2; t >= 0; --t) {
    const Index later = row;
    row = chain.packing.row(seq, t);
    // It would be 1 but for rounding, which a long sequence would add up.
    const float total = t % 32 != 31 ? 1 : over_tags(tags, 0.0F, Sum{}, [&](int tag) {
      return lattice.probability[later * tags + tag];
    });
    const auto outflow = [&](Index from) {
      return over_tags(tags, 0.0F, Sum{},
                       [&](int to) { return lattice.flow(row, from, later, to); }) /
             total;
    };
    for_each_tag(tags, outflow, keep);
  }
  return log_z;
}

/// A bad label, which another kernel reports, counts as the nearest good one.
__device__ double labelled_score(const CrfArgs& args, Index seq) {
  const Chain& chain = args.chain;
  const int length = chain.packing.lengths[seq];
  const auto label = [&](Index t) {
    return std::clamp<Index>(args.labels[chain.packing.row(seq, t)], 0, chain.tags - 1);
  };
  double score = 0;
  for (Index t = threadIdx.x; t < length; t += blockDim.x) {
    score += emission(chain, chain.packing.row(seq, t), label(t));
    score += transition(chain, t > 0 ? label(t - 1) : chain.start_row(), label(t));
    if (t == length - 1) score += transition(chain, chain.end_row(), label(t));
  }
  return combine_block(score, Sum{});
}

__global__ void __launch_bounds__(kLargestBlock) sum_paths(const Lattice lattice) {
  await_earlier_work();
  const Index seq = blockIdx.x;
  double loss = 0;
  if (!lattice.args.skips(seq)) {
    loss = fill_alpha(lattice, seq);
    loss += fill_probability(lattice, seq);
    if (lattice.args.labels != nullptr) loss -= labelled_score(lattice.args, seq);
  }
  if (threadIdx.x == 0) as<float>(lattice.args.losses)[seq] = static_cast<float>(loss);
}

/// A thread for each slope.
__global__ void write_emission_slopes(const Lattice lattice, Fault* fault) {
  await_earlier_work();
  const CrfArgs& args = lattice.args;
  const Index row = thread_index() / args.chain.tags;
  const Index tag = thread_index() % args.chain.tags;
  if (row >= args.chain.packing.rows) return;
  const int seq = args.chain.packing.sequence[row];
  if (seq != kNone && tag == 0 && args.labels != nullptr) report(label_fault(args, row), fault);
  const bool counts = seq != kNone && !args.skips(seq);
  as<float>(args.emission_slopes)[thread_index()] = counts ? lattice.emission_slope(row, tag) : 0;
}

/// What one row adds to the slope of one transition.
__device__ float transition_slope(const Lattice& lattice, Index row, Index from, Index to) {
  const Chain& chain = lattice.args.chain;
  const int seq = chain.packing.sequence[row];
  const int t = chain.packing.position[row];
  if (lattice.args.skips(seq)) return 0;
  if (from >= chain.tags) {
    const int edge = from == chain.start_row() ? 0 : chain.packing.lengths[seq] - 1;
    return t == edge ? lattice.emission_slope(row, to) : 0;
  }
  if (t == 0) return 0;
  const Index before = chain.packing.row(seq, t - 1);
  const bool labelled = lattice.is_label(before, from) && lattice.is_label(row, to);
  return lattice.flow(before, from, row, to) - (labelled ? 1.0F : 0.0F);
}

/// A lane for each slope. A block's warps share the rows.
__global__ void __launch_bounds__(kLargestBlock) write_transition_slopes(const Lattice lattice) {
  await_earlier_work();
  const Chain& chain = lattice.args.chain;
  const Index at = Index{blockIdx.x} * kWarp + lane();
  const bool exists = at < (chain.tags + 2) * chain.tags;
  float slope = 0;
  for (Index row = warp(); exists && row < chain.packing.used_rows(); row += blockDim.x / kWarp) {
    slope += transition_slope(lattice, row, at / chain.tags, at % chain.tags);
  }
  slope = combine_block(slope, Sum{}, kWarp);
  if (exists && warp() == 0) as<float>(lattice.args.transition_slopes)[at] = slope;
}

/// `scores` and `came_from` are [rows, tags]: the best path that ends there, and its tag before.
__global__ void __launch_bounds__(kLargestBlock)
    find_best_paths(const ViterbiArgs args, float* scores, int* came_from) {
  await_earlier_work();
  const Chain& chain = args.chain;
  const Packing& packing = chain.packing;
  const Index tags = chain.tags;
  const Index seq = blockIdx.x;
  const Index threads = Index{gridDim.x} * blockDim.x;
  for (Index row = packing.used_rows() + thread_index(); row < packing.rows; row += threads) {
    args.path[row] = kNone;
  }
  if (seq >= packing.batch || packing.lengths[seq] == 0) return;

  // A sum that overflowed would look like a forbidden move. A power of two rounds nothing.
  constexpr float kShrink = 0x1p-32F;
  const auto move = [&](Index from, Index to) { return kShrink * transition(chain, from, to); };
  const float* before = nullptr;
  for (int t = 0; t < packing.lengths[seq]; ++t) {
    const Index row = packing.row(seq, t);
    const float top = t > 0 ? top_of(tags, [&](int tag) { return before[tag]; }) : 0;
    for_each_tag(
        tags,
        [&](Index to) {
          if (t == 0) return Best{move(chain.start_row(), to), 0};
          return best_of(tags, [&](int from) { return before[from] + move(from, to); });
        },
        [&](Index to, Best best) {
          scores[row * tags + to] = best.value - top + kShrink * emission(chain, row, to);
          came_from[row * tags + to] = best.index;
        });
    before = scores + row * tags;
  }

  int tag =
      best_of(tags, [&](int last) { return before[last] + move(chain.end_row(), last); }).index;
  for (int t = packing.lengths[seq] - 1; t >= 0 && threadIdx.x == 0; --t) {
    const Index row = packing.row(seq, t);
    args.path[row] = tag;
    tag = came_from[row * tags + tag];
  }
}

}  // namespace

void CudaBackend::crf(const CrfArgs& args) {
  const Index tags = args.chain.tags;
  const Index size = args.chain.packing.rows * tags;
  const Arena::Frame frame(scratch_);
  const Lattice lattice{args, scratch_.take<float>(size), scratch_.take<float>(size),
                        scratch_.take<float>(size)};
  stream_.launch(sum_paths, block_a_sequence(args.chain), lattice);
  stream_.launch(write_emission_slopes, threads_for(size), lattice, fault());
  if (args.transition_slopes == nullptr) return;
  const Grid grid{divide_up((tags + 2) * tags, kWarp), block_of(args.chain.packing.rows * 4)};
  stream_.launch(write_transition_slopes, grid, lattice);
}

void CudaBackend::viterbi(const ViterbiArgs& args) {
  const Index size = args.chain.packing.rows * args.chain.tags;
  const Arena::Frame frame(scratch_);
  auto* scores = scratch_.take<float>(size);
  auto* came_from = scratch_.take<int>(size);
  Grid grid = block_a_sequence(args.chain);
  grid.blocks = std::max<Index>(grid.blocks, 1);  // a batch of no sequences may have spare rows
  stream_.launch(find_best_paths, grid, args, scores, came_from);
}

}  // namespace reel::kernels::gpu
