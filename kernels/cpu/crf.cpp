// The forward algorithm as matrix products. Each row of log alpha is shifted to a maximum of zero
// and exponentiated, so that summing over the previous tag is a product with exp(transitions).

#include <algorithm>
#include <array>
#include <cmath>

#include "host/paths.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/crf.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/gemm.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// A sum below this may have lost terms to underflow, and is done again in logarithms.
constexpr float kTrustedSum = 1e-25F;
/// Each step back loses a little probability to rounding, which a long sequence would add up.
constexpr Index kStepsBetweenRescalings = 32;

/// What the threads share. Each writes only its own sequences' rows.
struct Lattice {
  const CrfArgs& args;
  Index tags;
  const float* transitions;
  float top_move;    // the highest transition between tags
  float* moves;      // [tags, tags] exp(transition - top_move)
  float* log_alpha;  // [rows, tags] less the row's maximum
  float* before;     // [rows, tags] exp(log_alpha) of the row before
  float* sums;       // [rows, tags] before times moves; then the tag's probability over that
  double* log_z;     // [batch] by rank

  const float* transitions_from(Index tag) const { return transitions + tag * tags; }

  /// The log of sums[tag], without underflow.
  float exact_log_sum(const float* previous, Index tag) const {
    const auto arrival = [&](Index from) { return previous[from] + transitions_from(from)[tag]; };
    float top = -kInfinity;
    for (Index from = 0; from < tags; ++from) top = std::max(top, arrival(from));
    if (top == -kInfinity) return top;
    float sum = 0;
    for (Index from = 0; from < tags; ++from) sum += std::exp(arrival(from) - top);
    return top + std::log(sum) - top_move;
  }
};

/// Subtracts the maximum from x, and returns it.
float shift_to_zero(float* x, Index count) {
  const float top = largest(x, count);
  for_each_vector(count, [=](auto lanes) { lanes.store(lanes.load(x) - lanes.splat(top), x); });
  return top;
}

/// A skipped sequence's zeros stay so.
void rescale_to_one(float* x, Index count) {
  const float total = sum_over(count, [=](auto lanes) { return lanes.load(x); });
  if (total == 0) return;
  for_each_vector(count, [=](auto lanes) { lanes.store(lanes.load(x) / lanes.splat(total), x); });
}

bool has_doubtful_sum(const float* sums, Index tags) {
  return sum_over(tags, [=](auto lanes) {
           return hn::IfThenElseZero(lanes.load(sums) < lanes.splat(kTrustedSum), lanes.splat(1));
         }) > 0;
}

/// One thread's sequences.
class Slice {
 public:
  /// `scratch` holds room(tags) floats, and begins with this slice's exact_counts.
  Slice(const Lattice& lattice, Range ranks, float* scratch)
      : lattice_(lattice),
        packing_(lattice.args.chain.packing),
        tags_(lattice.tags),
        ranks_(ranks),
        exact_counts_(scratch),
        panels_(scratch + round_up((tags_ + 2) * tags_, 16)),
        shares_(panels_ + packed_size(tags_, tags_)) {
    std::fill_n(exact_counts_, (tags_ + 2) * tags_, 0.0F);
  }

  static Index room(const Chain& chain) {
    return round_up((chain.tags + 2) * chain.tags, 16) + packed_size(chain.tags, chain.tags) +
           round_up(chain.packing.batch * chain.tags, 16);
  }

  void forward() const {
    pack({lattice_.moves, tags_}, tags_, tags_, panels_);
    for (Index t = 0; t < packing_.steps && active(t) > 0; ++t) {
      const Index first = at(ranks_.begin, t);
      if (t > 0) times_moves(active(t), lattice_.before + first, lattice_.sums + first);
      for (Index i = 0; i < active(t); ++i) advance(ranks_.begin + i, t);
    }
  }

  /// Shares each tag's probability among the tags before it, by how much they added to its sum.
  void backward() const {
    pack(View{lattice_.moves, tags_}.transposed(), tags_, tags_, panels_);
    for (Index t = packing_.steps - 1; t > 0; --t) {
      if (active(t) == 0) continue;
      for (Index i = 0; i < active(t); ++i) divide_by_sums(ranks_.begin + i, t);
      const Index first = at(ranks_.begin, t);
      times_moves(active(t), lattice_.sums + first, shares_);
      const float* before = lattice_.before + first;
      const float* shares = shares_;
      float* earlier = probabilities(ranks_.begin, t - 1);
      for_each_vector(active(t) * tags_, [=](auto lanes) {
        lanes.store(hn::MulAdd(lanes.load(before), lanes.load(shares), lanes.load(earlier)),
                    earlier);
      });
      for (Index i = 0; t % kStepsBetweenRescalings == 0 && i < active(t); ++i)
        rescale_to_one(earlier + i * tags_, tags_);
    }
    for (Index i = 0; packing_.steps > 0 && i < active(0); ++i) {
      add_scaled(exact_counts_ + tags_ * tags_, 1, probabilities(ranks_.begin + i, 0), tags_);
    }
  }

 private:
  /// out [rows, tags] = x times what is in the panels
  void times_moves(Index rows, const float* x, float* out) const {
    multiply_here(
        {rows, tags_, tags_, {x, tags_}, {lattice_.moves, tags_}, out, tags_, {}, {panels_}});
  }

  void advance(Index rank, Index t) const {
    const Chain& chain = lattice_.args.chain;
    const float* emissions = as<float>(chain.emissions) + at(rank, t);
    const float* sums = lattice_.sums + at(rank, t);
    const float* start = lattice_.transitions_from(chain.start_row());
    float* log_alpha = lattice_.log_alpha + at(rank, t);
    for_each_vector(tags_, [=](auto lanes) {
      const auto arrival = t == 0 ? lanes.load(start) : log(lanes.load(sums));
      lanes.store(arrival + lanes.load(emissions), log_alpha);
    });
    if (t > 0 && has_doubtful_sum(sums, tags_)) {
      const float* previous = lattice_.log_alpha + at(rank, t - 1);
      for (Index tag = 0; tag < tags_; ++tag) {
        if (sums[tag] >= kTrustedSum) continue;
        log_alpha[tag] = lattice_.exact_log_sum(previous, tag) + emissions[tag];
      }
    }
    double& log_z = lattice_.log_z[rank];
    log_z = (t > 0 ? log_z + lattice_.top_move : 0) + shift_to_zero(log_alpha, tags_);

    if (t + 1 == packing_.lengths[packing_.order[rank]]) return finish(rank, t);
    float* next = lattice_.before + at(rank, t + 1);
    for_each_vector(tags_, [=](auto lanes) { lanes.store(exp(lanes.load(log_alpha)), next); });
  }

  /// Writes a sequence's log Z, and the probabilities of its last tag.
  void finish(Index rank, Index t) const {
    const Index seq = packing_.order[rank];
    if (lattice_.args.skips(seq)) return;  // zero here makes all its slopes zero
    const Index end_row = lattice_.args.chain.end_row();
    float* last = probabilities(rank, t);
    std::copy_n(lattice_.log_alpha + at(rank, t), tags_, last);
    add_scaled(last, 1, lattice_.transitions_from(end_row), tags_);
    const float top = shift_to_zero(last, tags_);
    const float total = sum_over(tags_, [=](auto lanes) { return exp(lanes.load(last)); });
    for_each_vector(
        tags_, [=](auto lanes) { lanes.store(exp(lanes.load(last)) / lanes.splat(total), last); });
    add_scaled(exact_counts_ + end_row * tags_, 1, last, tags_);
    as<float>(lattice_.args.losses)[seq] =
        static_cast<float>(lattice_.log_z[rank] + top + std::log(total));
  }

  void divide_by_sums(Index rank, Index t) const {
    const float* probability = probabilities(rank, t);
    float* sums = lattice_.sums + at(rank, t);
    if (has_doubtful_sum(sums, tags_)) {
      for (Index tag = 0; tag < tags_; ++tag) {
        if (sums[tag] < kTrustedSum && probability[tag] > 0) share_exactly(rank, t, tag);
      }
    }
    for_each_vector(tags_, [=](auto lanes) {
      const auto sum = lanes.load(sums);
      lanes.store(hn::IfThenZeroElse(sum < lanes.splat(kTrustedSum), lanes.load(probability) / sum),
                  sums);
    });
  }

  void share_exactly(Index rank, Index t, Index tag) const {
    const float* previous = lattice_.log_alpha + at(rank, t - 1);
    const float log_sum = lattice_.exact_log_sum(previous, tag) + lattice_.top_move;
    for (Index from = 0; from < tags_; ++from) {
      const float share = probabilities(rank, t)[tag] *
                          std::exp(previous[from] + lattice_.transitions_from(from)[tag] - log_sum);
      probabilities(rank, t - 1)[from] += share;
      exact_counts_[from * tags_ + tag] += share;
    }
  }

  Index active(Index t) const { return active_among(packing_, ranks_, t); }
  Index at(Index rank, Index t) const { return (packing_.offsets[t] + rank) * tags_; }
  float* probabilities(Index rank, Index t) const {
    return as<float>(lattice_.args.emission_slopes) + at(rank, t);
  }

  const Lattice& lattice_;
  Packing packing_;
  Index tags_;
  Range ranks_;
  float* exact_counts_;  // [tags + 2, tags] the transitions' slopes that no product gives
  float* panels_;
  float* shares_;  // [batch, tags]
};

Lattice prepare_lattice(const CrfArgs& args, Arena& scratch) {
  const Index tags = args.chain.tags;
  const Index size = args.chain.packing.used_rows() * tags;
  const float* transitions = as<float>(args.chain.transitions);
  const float top =
      std::max(largest(transitions, tags * tags), std::numeric_limits<float>::lowest());
  auto* moves = scratch.take<float>(tags * tags);
  for_each_vector(tags * tags, [=](auto lanes) {
    lanes.store(exp(lanes.load(transitions) - lanes.splat(top)), moves);
  });
  return {args,
          tags,
          transitions,
          top,
          moves,
          scratch.take<float>(size),
          scratch.take<float>(size),
          scratch.take<float>(size),
          scratch.take<double>(args.chain.packing.batch)};
}

/// The expected count of each move is moves * (before^T sums), over all but the first step.
void count_moves(Team& team, const Lattice& lattice, float* counts) {
  const Packing& packing = lattice.args.chain.packing;
  const Index tags = lattice.tags;
  const Index first = packing.steps > 0 ? packing.active(0) : 0;
  const View before = View{lattice.before, tags}.from(first, 0);
  const View sums = View{lattice.sums, tags}.from(first, 0);
  multiply(team,
           {tags, tags, packing.used_rows() - first, before.transposed(), sums, counts, tags});
  const float* moves = lattice.moves;
  for_each_vector(tags * tags,
                  [=](auto lanes) { lanes.store(lanes.load(counts) * lanes.load(moves), counts); });
  std::fill_n(counts + tags * tags, 2 * tags, 0.0F);
}

}  // namespace

void CpuBackend::crf(const CrfArgs& args) {
  check_labels(args);
  const Packing& packing = args.chain.packing;
  const Index tags = args.chain.tags;
  std::fill_n(as<float>(args.losses), packing.batch, 0.0F);
  std::fill_n(as<float>(args.emission_slopes), packing.rows * tags, 0.0F);

  const Arena::Frame frame(team_.scratch());
  const Lattice lattice = prepare_lattice(args, team_.scratch());
  const Index parts = team_.parts_for(packing.used_rows() * tags * 16);
  const Index room = Slice::room(args.chain);
  auto* scratch = team_.scratch().take<float>(parts * room);
  team_.run(parts, [&](Index part) {
    const Slice slice(lattice, share_of(packing, part, parts), scratch + part * room);
    slice.forward();
    slice.backward();
  });

  if (float* counts = as<float>(args.transition_slopes); counts != nullptr) {
    count_moves(team_, lattice, counts);
    for (Index part = 0; part < parts; ++part) {
      add_scaled(counts, 1, scratch + part * room, (tags + 2) * tags);
    }
  }
  subtract_labelled_paths<float>(args);
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
