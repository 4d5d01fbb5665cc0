#include "mpi/job.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <exception>
#include <ranges>
#include <vector>

namespace reel {
namespace {

/// A launcher may give each rank cores of its own. Ranks that were given the same ones deal them
/// out, since each would otherwise start a thread for every one.
void take_own_cores(MPI_Comm machine, int rank) {
  int count = 0;
  MPI_Comm_size(machine, &count);
  cpu_set_t given{};
  sched_getaffinity(0, sizeof given, &given);
  std::vector<cpu_set_t> all(count);
  MPI_Allgather(&given, sizeof given, MPI_BYTE, all.data(), sizeof given, MPI_BYTE, machine);
  const auto is_same = [&](const cpu_set_t& other) { return CPU_EQUAL(&given, &other); };
  const auto sharers = std::ranges::count_if(all, is_same);
  const auto turn = std::ranges::count_if(all | std::views::take(rank), is_same);

  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &given)) cores.push_back(core);
  }
  if (cores.empty()) return;
  // In turns, so that a core's twin threads, numbered half the machine apart, stay together.
  cpu_set_t own{};
  for (auto i = turn % std::ssize(cores); i < std::ssize(cores); i += sharers)
    CPU_SET(cores[i], &own);
  sched_setaffinity(0, sizeof own, &own);
}

/// MPI counts in ints.
auto pieces_of(auto values) { return values | std::views::chunk(1 << 28); }

class Job final : public MpiJob {
 public:
  Job() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank_);
    take_own_cores(machine, local_rank_);
    MPI_Comm_free(&machine);
  }

  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Finalising waits for all the ranks. One that fails just exits, and the launcher ends the rest.
  ~Job() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  int count() const override { return count_; }
  int rank() const override { return rank_; }
  int local_rank() const override { return local_rank_; }

  void sum(std::span<float> values) override { reduce(values, MPI_FLOAT, MPI_SUM); }
  void unite(std::span<std::uint64_t> bits) override { reduce(bits, MPI_UINT64_T, MPI_BOR); }

  void broadcast(std::span<std::byte> bytes, int from) override {
    for (const auto piece : pieces_of(bytes))
      MPI_Bcast(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, from, MPI_COMM_WORLD);
  }

 private:
  static void reduce(auto values, MPI_Datatype type, MPI_Op op) {
    for (const auto piece : pieces_of(values))
      MPI_Allreduce(MPI_IN_PLACE, piece.data(), static_cast<int>(piece.size()), type, op,
                    MPI_COMM_WORLD);
  }

  int count_ = 0, rank_ = 0, local_rank_ = 0;
};

}  // namespace
}  // namespace reel

reel::MpiJob* reel_join_mpi_job() { return new reel::Job; }
