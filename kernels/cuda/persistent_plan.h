#pragma once

// How persistent.cu spreads a layer over the card.

#include <reel/kernels/arguments.h>

#include <optional>

#include "cuda/stream.h"

namespace reel::kernels::gpu {

/// Sequences are multiplied by W in fours.
inline constexpr int kQuad = 4;
inline constexpr int kPersistentThreads = 512;
inline constexpr int kMostQuads = 8;

/// A cluster of blocks takes some sequences in one direction. Each block has some of the units, and
/// their columns of W.
struct PersistentPlan {
  int cluster;  ///< blocks in each
  int units;    ///< of a block
  int quads;    ///< of sequences in a cluster
  int groups;   ///< clusters for each direction. Place p in the batch goes to p % groups
  int columns;  ///< of W in a block, rounded up to whole warps
  int depth;    ///< hidden, likewise
  int parts;    ///< that warps cut the depth in, on the way forward

  // What a block keeps in shared memory, in floats.

  constexpr int weights_size() const { return (depth + 4) * columns; }
  /// h on the way forward, and the blocks' shares of dh on the way back, for this step or the next.
  constexpr int mailbox_size() const { return quads * kQuad * std::max(depth, cluster * units); }
  /// The parts of h W, or dz.
  constexpr int sums_size() const { return parts * quads * kQuad * columns; }
  constexpr int shared_floats() const {
    return weights_size() + 2 * mailbox_size() + sums_size() + kMostQuads;
  }

  Grid grid(int directions) const {
    return {Index{directions} * groups * cluster, kPersistentThreads, cluster, shared_floats() * 4};
  }
};

/// The fastest, or nothing if W does not fit or the batch is too large to gain.
std::optional<PersistentPlan> plan_persistent(const Card& card, const RecurrentArgs& args);

}  // namespace reel::kernels::gpu
