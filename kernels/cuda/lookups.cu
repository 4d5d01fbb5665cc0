// gather and scatter. Atomic adds would make scatter's sums depend on timing. So it sorts the ids,
// and the first of each run of equal ids adds up that run.

#include "cuda/cuda_backend.h"
#include "cuda/threads.h"
#include "shared/cast.h"

namespace reel::kernels::gpu {
namespace {

/// A thread for each element of out.
__global__ void gather_bags(const GatherArgs args, Fault* fault) {
  await_earlier_work();
  const Bags& bags = args.bags;
  if (thread_index() >= bags.count * bags.width) return;
  const Index bag = thread_index() / bags.width;
  const Index column = thread_index() % bags.width;
  const Index end = report(starts_fault(bags, bag), fault) ? bags.begin(bag) : bags.end(bag);
  float sum = 0;
  for (Index i = bags.begin(bag); i < end; ++i) {
    if (report(id_fault(bags, i), fault) || bags.ids[i] == kNone) continue;
    sum += as<float>(args.table)[bags.ids[i] * bags.width + column];
  }
  as<float>(args.out)[thread_index()] = sum * bags.weight<float>(bag);
}

constexpr Index id_count(const Bags& bags) {
  return bags.starts != nullptr ? bags.capacity : bags.count;
}

/// The bag that holds the i-th id, or kNone if that is spare.
__device__ Index bag_of(const Bags& bags, Index i) {
  if (bags.starts == nullptr) return i;
  if (i < bags.begin(0) || i >= bags.begin(bags.count)) return kNone;
  Index low = 0;
  for (Index high = bags.count; high - low > 1;) {
    const Index middle = (low + high) / 2;
    (bags.begin(middle) <= i ? low : high) = middle;
  }
  return low;
}

/// Pairs each id with its bag. One that names no row becomes `table_rows`, and so sorts last.
__global__ void pair_ids(const Bags bags, Pairs pairs, Fault* fault) {
  await_earlier_work();
  const Index i = thread_index();
  if (i < bags.count) report(starts_fault(bags, i), fault);
  if (i >= id_count(bags)) return;
  const Index bag = bag_of(bags, i);
  const bool counts = bag != kNone && !report(id_fault(bags, i), fault) && bags.ids[i] != kNone;
  pairs.keys[i] = static_cast<unsigned>(counts ? bags.ids[i] : bags.table_rows);
  pairs.values[i] = static_cast<int>(bag);
}

// A common id has a run as long as the batch, too long for one thread. So the sorted pairs are cut
// into chunks, and the part of a run that starts a chunk is added up first.
constexpr Index kChunk = 32;

struct Runs {
  ScatterArgs args;
  Pairs sorted;
  Index count;
  float* leading;  // [chunks, width] the sum of each chunk's first run

  /// From pair i to the end of its run or of its chunk.
  __device__ float sum_from(Index i, Index column) const {
    Index end = i + 1;
    const Index limit = std::min(round_up(end, kChunk), count);
    for (Index stride = kChunk / 2; stride > 0; stride /= 2) {
      if (end + stride <= limit && sorted.keys[end + stride - 1] == sorted.keys[i]) end += stride;
    }
    float sum = 0;
#pragma unroll 4
    for (; i < end; ++i) {
      const Index bag = sorted.values[i];
      sum += args.bags.weight<float>(bag) * as<float>(args.rows)[bag * args.bags.width + column];
    }
    return sum;
  }
};

/// A thread for each element of `leading`.
__global__ void sum_leading_runs(const Runs runs) {
  await_earlier_work();
  const Bags& bags = runs.args.bags;
  const Index i = thread_index() / bags.width * kChunk;
  if (i >= runs.count || runs.sorted.keys[i] == bags.table_rows) return;
  runs.leading[thread_index()] = runs.sum_from(i, thread_index() % bags.width);
}

/// A thread for each pair and column. After a fault the table is left alone, as on the host.
__global__ void add_runs(const Runs runs, const Fault* fault) {
  await_earlier_work();
  const Bags& bags = runs.args.bags;
  const Index i = thread_index() / bags.width;
  const Index column = thread_index() % bags.width;
  if (i >= runs.count || *fault) return;
  const unsigned* ids = runs.sorted.keys;
  if (ids[i] == bags.table_rows || (i > 0 && ids[i - 1] == ids[i])) return;

  float sum = runs.sum_from(i, column);
  for (Index at = round_up(i + 1, kChunk); at < runs.count && ids[at] == ids[i]; at += kChunk) {
    sum += runs.leading[at / kChunk * bags.width + column];
  }
  as<float>(runs.args.table)[ids[i] * bags.width + column] += sum;
  if (column == 0 && runs.args.touched != nullptr) runs.args.touched[ids[i]] = 1;
}

}  // namespace

void CudaBackend::gather(const GatherArgs& args) {
  stream_.launch(gather_bags, threads_for(args.bags.count * args.bags.width), args, fault());
}

void CudaBackend::scatter(const ScatterArgs& args) {
  const Bags& bags = args.bags;
  if (bags.count == 0) return;
  const int count = stream_.card().narrow(id_count(bags));
  const Arena::Frame frame(scratch_);
  const Pairs pairs{scratch_.take<unsigned>(count), scratch_.take<int>(count)};
  stream_.launch(pair_ids, threads_for(std::max<Index>(count, bags.count)), bags, pairs, fault());
  if (count == 0) return;

  const Pairs sorted = sort(pairs, count, bags.table_rows);
  const Index leading = divide_up(count, kChunk) * bags.width;
  const Runs runs{args, sorted, count, scratch_.take<float>(leading)};
  stream_.launch(sum_leading_runs, threads_for(leading), runs);
  stream_.launch(add_runs, threads_for(count * bags.width), runs, fault());
}

}  // namespace reel::kernels::gpu
