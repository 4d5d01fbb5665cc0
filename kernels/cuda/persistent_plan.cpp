#include "cuda/persistent_plan.h"

#include <algorithm>

namespace reel::kernels::gpu {
namespace {

constexpr Index kMostWaves =
    2;  // of clusters, one after another; beyond, cuBLAS fills the card better

constexpr int kMostParts = 4;  // each is one more read for every gate

PersistentPlan plan_of(const RecurrentArgs& args, int cluster, int quads) {
  const auto whole = [](Index count, Index step) {
    return static_cast<int>(round_up(count, step));
  };
  PersistentPlan plan{
      .cluster = cluster, .units = whole(divide_up(args.hidden, cluster), 4), .quads = quads};
  plan.groups =
      static_cast<int>(std::max<Index>(1, divide_up(args.packing.batch, Index{quads} * kQuad)));
  plan.columns = whole(shape_of(args.cell).blocks * plan.units, kWarp);
  plan.depth = whole(args.hidden, kWarp);
  plan.parts = 1;
  const int tasks = quads * plan.columns / kWarp;
  while (2 * plan.parts * tasks <= kPersistentThreads / kWarp && plan.parts < kMostParts)
    plan.parts *= 2;
  return plan;
}

/// About how many cycles a step takes: the cells and the barrier, and reading W from shared memory.
Index cycles_of(const PersistentPlan& plan) {
  return (plan.cluster > 1 ? 900 : 650) + Index{plan.quads} * plan.depth * plan.columns / 20;
}

}  // namespace

std::optional<PersistentPlan> plan_persistent(const Card& card, const RecurrentArgs& args) {
  constexpr Index kMostHidden = 1024;  // more than fits any card, and few enough for ints
  if (!card.may_persist() || args.hidden > kMostHidden) return std::nullopt;
  std::optional<PersistentPlan> best;
  Index least = 0;
  for (int cluster = 1; cluster <= Card::kLargestCluster && card.clusters_at_once(cluster) > 0;
       cluster *= 2) {
    for (int quads = 1; quads <= kMostQuads; ++quads) {
      const PersistentPlan plan = plan_of(args, cluster, quads);
      const Index waves =
          divide_up(Index{args.directions} * plan.groups, card.clusters_at_once(cluster));
      const bool fits = plan.shared_floats() * 4 <= card.most_shared_bytes() &&
                        quads * kQuad * plan.units <= kPersistentThreads;
      if (!fits || waves > kMostWaves || (best && waves * cycles_of(plan) >= least)) continue;
      best = plan;
      least = waves * cycles_of(plan);
    }
  }
  return best;
}

}  // namespace reel::kernels::gpu
