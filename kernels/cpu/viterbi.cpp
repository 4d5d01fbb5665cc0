#include <algorithm>
#include <array>

#include "host/paths.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/viterbi.cpp"
#include <hwy/foreach_target.h>

#include "cpu/cpu_backend.h"
#include "cpu/simd.h"

HWY_BEFORE_NAMESPACE();
namespace reel::kernels::HWY_NAMESPACE {
namespace {

/// A sum that cannot overflow, even when a transition is added to it later. So minus infinity
/// only ever means forbidden, however large the weights are.
template <class V>
HWY_INLINE V bounded_sum(V a, V b) {
  const auto bounded = [](V x) {
    return where(x == constant<V>(-kInfinity), x, clamped(x, -1e30, 1e30));
  };
  return bounded(a) + bounded(b);
}

/// best[to] = emissions[to] + the maximum of previous[from] + transitions[from, to]
void advance(const float* previous, const float* transitions, const float* emissions, Index tags,
             float* best) {
  const auto block = [=](auto lanes) {
    const auto arrival = [=](Index from) {
      return lanes.splat(previous[from]) + lanes.load(transitions + from * tags);
    };
    // Two running maxima, so that one need not wait for the other.
    auto even = arrival(0);
    auto odd = arrival(tags - 1);
    for (Index from = 1; from + 1 < tags; from += 2) {
      odd = hn::Max(arrival(from), odd);
      even = hn::Max(arrival(from + 1), even);
    }
    lanes.store(bounded_sum(hn::Max(even, odd), lanes.load(emissions)), best);
  };
  if (tags < kLanes) return for_each_vector(tags, block);
  // The last vector overlaps the one before, and writes the same values again.
  for (Index at = 0; at < tags; at += kLanes) block(Lanes<Full>{std::min(at, tags - kLanes)});
}

/// Scores grow along a path, and a float would come to lose the differences between them.
constexpr Index kStepsBetweenShifts = 32;

void lower_by_top(float* scores, Index tags) {
  const float top = std::max(*std::max_element(scores, scores + tags), -1e30F);
  for (Index tag = 0; tag < tags; ++tag) scores[tag] -= top;
}

}  // namespace

void CpuBackend::viterbi(const ViterbiArgs& args) {
  const Packing& packing = args.chain.packing;
  const Index tags = args.chain.tags;
  const float* transitions = as<float>(args.chain.transitions);
  const Arena::Frame frame(team_.scratch());
  auto* best = team_.scratch().take<float>(packing.used_rows() * tags);
  std::fill(args.path + packing.used_rows(), args.path + packing.rows, kNone);
  team_.for_each(packing.batch, packing.steps * tags * tags / 4, [&](Index seq) {
    for (Index t = 0; t < packing.lengths[seq]; ++t) {
      const Index at = packing.row(seq, t) * tags;
      const float* emissions = as<float>(args.chain.emissions) + at;
      if (t == 0) {
        const float* start = transitions + args.chain.start_row() * tags;
        for_each_vector(tags, [=](auto lanes) {
          lanes.store(bounded_sum(lanes.load(start), lanes.load(emissions)), best + at);
        });
      } else {
        advance(best + packing.row(seq, t - 1) * tags, transitions, emissions, tags, best + at);
      }
      if (t % kStepsBetweenShifts == kStepsBetweenShifts - 1) lower_by_top(best + at, tags);
    }
    trace_best_path<float>(args, best, seq);
  });
}

}  // namespace reel::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
