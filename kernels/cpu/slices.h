#pragma once

// How threads share a loop through time: each takes a direction, or a slice of the batch in one.

#include <reel/kernels/arguments.h>

#include "cpu/team.h"
#include "shared/cast.h"

namespace reel::kernels {

/// The same layer and team always give the same cut, and each slice the same thread.
class Slicing {
 public:
  Slicing(const Team& team, const RecurrentArgs& args) : packing_(args.packing) {
    const Index work = packing_.used_rows() * args.hidden * args.width() / 8;
    const Index threads = team.parts_for(work * args.directions);
    each_way_ = std::clamp(packing_.batch, Index{1}, divide_up(threads, args.directions));
    count_ = args.directions * each_way_;
    threads_ = std::min(threads, count_);
  }

  Index count() const { return count_; }
  int direction(Index slice) const { return static_cast<int>(slice / each_way_); }
  Range ranks(Index slice) const { return share_of(packing_, slice % each_way_, each_way_); }

  /// The most sequences in a slice.
  Index widest() const {
    Index most = 0;
    for (Index slice = 0; slice < each_way_; ++slice) most = std::max(most, ranks(slice).size());
    return most;
  }

  /// Calls `job(slice, scratch)` for each. `scratch` holds `room` floats.
  void run(Team& team, Index room, FunctionRef<Index, float*> job) const {
    const Index stride = round_up(room, 16);
    const Arena::Frame frame(team.scratch());
    auto* scratch = team.scratch().take<float>(threads_ * stride);
    team.run(threads_, [&](Index thread) {
      for (Index slice = thread; slice < count_; slice += threads_)
        job(slice, scratch + thread * stride);
    });
  }

 private:
  const Packing& packing_;
  Index each_way_, count_, threads_;
};

inline void clear_spare_rows(const Packing& packing, Real* rows, Index width) {
  std::fill(as<float>(rows) + packing.used_rows() * width, as<float>(rows) + packing.rows * width,
            0.0F);
}

}  // namespace reel::kernels
