#pragma once

#include <reel/tasks/train/ranks.h>

namespace reel {

/// This process's part in a job that mpirun started. A failed call ends the whole job.
class MpiJob : public Ranks {
 public:
  /// Its number among the ranks on its own machine.
  virtual int local_rank() const = 0;
};

}  // namespace reel

/// All that libreel_mpi.so exports. Call it once, before any thread is started: it also narrows the
/// process to its own share of the cores. The caller owns the result.
extern "C" [[gnu::visibility("default")]] reel::MpiJob* reel_join_mpi_job();
