#pragma once

#include <reel/tasks/choose_device.h>
#include <reel/tasks/train/identity.h>

#include <memory>

#include "mpi/job.h"

namespace reel::cli {

/// Whether mpirun started this as one of several processes.
bool is_one_of_several();

/// Null unless it did. Throws if this reel has no MPI.
std::unique_ptr<MpiJob> join_job();

/// Throws on each rank whose run is not that of rank 0.
void expect_same_run(Ranks& ranks, const RunIdentity& own);

/// `auto` and `cuda` then mean the card with the rank's own number on its machine or, if it sees no
/// such card, the first.
DeviceChoice for_rank(DeviceChoice choice, const MpiJob& job);

}  // namespace reel::cli
