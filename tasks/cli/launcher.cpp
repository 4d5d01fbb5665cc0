#include "cli/launcher.h"

#include <dlfcn.h>
#include <reel/kernels/error.h>

#include <cstdlib>

#include "data/lines.h"
#include "train/broadcast.h"

namespace reel::cli {
namespace {

/// As Open MPI's launcher gives it, or MPICH's and Intel's.
int launched_processes() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return number_in<int>(size).value_or(1);
  }
  return 1;
}

}  // namespace

bool is_one_of_several() { return launched_processes() > 1; }

std::unique_ptr<MpiJob> join_job() {
  if (!is_one_of_several()) return nullptr;
  void* library = dlopen("libreel_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* join = library != nullptr ? dlsym(library, "reel_join_mpi_job") : nullptr;
  if (join == nullptr)
    throw Error("mpirun needs a reel that was built where MPI is installed ({})", dlerror());
  std::unique_ptr<MpiJob> job(reinterpret_cast<decltype(&reel_join_mpi_job)>(join)());
  if (job->count() != launched_processes())
    throw Error("this mpirun is of another MPI than the one that reel was built with");
  return job;
}

void expect_same_run(Ranks& ranks, const RunIdentity& own) {
  std::uint64_t count = own.values.size();
  ranks.broadcast(std::as_writable_bytes(std::span(&count, 1)), 0);
  std::vector<std::pair<std::string, std::string>> entries(std::from_range, own.values);
  entries.resize(count);
  for (auto& [name, value] : entries) {
    broadcast(ranks, name);
    broadcast(ranks, value);
  }
  if (const std::string change = own.change_from({{std::from_range, entries}}); !change.empty())
    throw Error("rank {} was not given the run of rank 0: {}", ranks.rank(), change);
}

DeviceChoice for_rank(DeviceChoice choice, const MpiJob& job) {
  if (choice.name.contains(':')) return choice;
  choice.open_card = [open = choice.open_card, own = job.local_rank()](CudaOptions options) {
    try {
      options.index = own;
      return open(options);
    } catch (const DeviceError&) {
      options.index = 0;
      return open(options);
    }
  };
  return choice;
}

}  // namespace reel::cli
