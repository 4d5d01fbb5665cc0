#pragma once

#include <reel/kernels/arena.h>
#include <reel/kernels/packing.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "cpu/thread_pool.h"

namespace reel::kernels {

/// Threads own an embedding's rows in alternating runs of this many, both to add up gradients and
/// to apply them. A run's `touched` marks fill one cache line.
inline constexpr Index kOwnedRows = 16;

/// From `begin` up to, but not including, `end`.
struct Range {
  Index begin, end;

  Index size() const { return end - begin; }
};

/// Part `part` of `parts` of [0, count), cut at multiples of `step`.
inline Range share_of(Index count, Index part, Index parts, Index step = 1) {
  const Index units = divide_up(count, step);
  return {std::min(count, units * part / parts * step),
          std::min(count, units * (part + 1) / parts * step)};
}

/// The ranks of part `part` of `parts` of a ragged batch, cut so that each has as many rows.
inline Range share_of(const Packing& packing, Index part, Index parts) {
  const auto cut = [&](Index i) {
    if (i == parts) return packing.batch;
    Index rank = 0;
    for (Index rows = 0; rows < packing.used_rows() * i / parts; ++rank) {
      rows += packing.lengths[packing.order[rank]];
    }
    return rank;
  };
  return {cut(part), cut(part + 1)};
}

/// How many sequences with a rank in `ranks` are longer than `step`.
inline Index active_among(const Packing& packing, Range ranks, Index step) {
  return std::clamp(packing.active(step) - ranks.begin, Index{0}, ranks.size());
}

/// What a CPU kernel works with: the device's threads, and scratch memory of the caller's own.
class Team {
 public:
  explicit Team(std::shared_ptr<ThreadPool> pool) : pool_(std::move(pool)) {}

  Index size() const { return pool_->size(); }

  /// For the calling thread only: take what the parts need before they start.
  Arena& scratch() { return scratch_; }

  /// How many threads are worth waking for about this many simple operations on elements.
  Index parts_for(Index work) const { return std::clamp(work / kWorkPerPart, Index{1}, size()); }

  void run(Index parts, FunctionRef<Index> job) { pool_->run(parts, job); }

  /// Calls `job(i)` for each i in [0, count), given about how much work each is.
  template <class F>
  void for_each(Index count, Index work, const F& job) {
    const Index parts = std::min(count, parts_for(count * work));
    run(parts, [&](Index part) {
      const Range range = share_of(count, part, parts);
      for (Index i = range.begin; i < range.end; ++i) job(i);
    });
  }

 private:
  static constexpr Index kWorkPerPart = 8192;

  std::shared_ptr<ThreadPool> pool_;
  Arena scratch_;
};

}  // namespace reel::kernels
