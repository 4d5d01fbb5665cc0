#pragma once

// The parts of the CRF that follow a single path of tags, and so have nothing to vectorise.

#include <reel/kernels/arguments.h>

#include <limits>

#include "host/indices.h"
#include "shared/cast.h"

namespace reel::kernels {

/// Turns log Z and its slopes into the loss and its slopes, by taking away the labelled path.
template <class T>
void subtract_labelled_paths(const CrfArgs& args) {
  const auto& [packing, tags, emissions, transitions] = args.chain;
  for (Index seq = 0; args.labels != nullptr && seq < packing.batch; ++seq) {
    if (args.skips(seq)) continue;
    double score = 0;
    const auto take = [&score](const Real* scores, Real* slopes, Index at) {
      score += as<T>(scores)[at];
      if (slopes != nullptr) as<T>(slopes)[at] -= 1;
    };
    Index from = args.chain.start_row();
    for (Index t = 0; t < packing.lengths[seq]; ++t) {
      const Index row = packing.row(seq, t);
      take(emissions, args.emission_slopes, row * tags + args.labels[row]);
      take(transitions, args.transition_slopes, from * tags + args.labels[row]);
      from = args.labels[row];
    }
    take(transitions, args.transition_slopes, args.chain.end_row() * tags + from);
    as<T>(args.losses)[seq] -= static_cast<T>(score);
  }
}

/// Walks back from the end, given best[row, tag], the score of the best path that ends there.
/// Only a score above minus infinity is ever chosen, so a forbidden move never is.
template <class T, class Score>
void trace_best_path(const ViterbiArgs& args, const Score* best, Index seq) {
  const Index tags = args.chain.tags;
  const T* onward = as<T>(args.chain.transitions) + args.chain.end_row() * tags;
  Index stride = 1;
  for (Index t = args.chain.packing.lengths[seq] - 1; t >= 0; --t) {
    const Index row = args.chain.packing.row(seq, t);
    Score top = -std::numeric_limits<Score>::infinity();
    args.path[row] = 0;
    for (int tag = 0; tag < tags; ++tag) {
      const Score score = best[row * tags + tag] + onward[tag * stride];
      if (score > top) {
        top = score;
        args.path[row] = tag;
      }
    }
    onward = as<T>(args.chain.transitions) + args.path[row];  // the column of moves into this tag
    stride = tags;
  }
}

}  // namespace reel::kernels
