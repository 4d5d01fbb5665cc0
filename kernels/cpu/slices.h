#pragma once

// How threads share a loop through time: each takes a direction, or a slice of the batch in one.

#include <reel/kernels/arguments.h>

#include "cpu/team.h"
#include "shared/cast.h"

namespace reel::kernels {

/// Calls `run(direction, ranks, scratch)` for each slice. `scratch` holds `room` floats, which must
/// be whole cache lines.
inline void for_each_slice(Team& team, const RecurrentArgs& args, Index room,
                           FunctionRef<int, Range, float*> run) {
  const Index work = args.packing.used_rows() * args.hidden * args.width() / 8;
  const Index threads = team.parts_for(work * args.directions);
  const Index slices =
      std::clamp(args.packing.batch / 2, Index{1}, divide_up(threads, args.directions));
  const Index parts = args.directions * slices;
  const Index used = std::min(threads, parts);
  const Arena::Frame frame(team.scratch());
  auto* scratch = team.scratch().take<float>(used * room);
  team.run(used, [&](Index thread) {
    for (Index part = thread; part < parts; part += used) {
      run(static_cast<int>(part / slices), share_of(args.packing, part % slices, slices),
          scratch + thread * room);
    }
  });
}

inline void clear_spare_rows(const Packing& packing, Real* rows, Index width) {
  std::fill(as<float>(rows) + packing.used_rows() * width, as<float>(rows) + packing.rows * width,
            0.0F);
}

}  // namespace reel::kernels
