// Blocks run one after another, or within a cluster up to its next barrier. Each thread is a fiber,
// which runs until it meets a barrier.

#include "emulator/grid.h"

#include <reel/kernels/error.h>
#include <toolkit.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "emulator/device_memory.h"
#include "emulator/fiber.h"

namespace reel::emulator {
namespace {

constexpr unsigned kWarp = 32;

enum class Stop { start, warp_barrier, block_barrier, cluster_barrier, end };

struct Thread {
  Stop stop = Stop::start;
  Fiber* fiber = nullptr;
  // What it offers to shuffles. A lane can be one shuffle ahead of another, so there are two.
  std::array<std::uint64_t, 2> offers{};
  unsigned shuffles = 0;
  bool has_arrived = false, has_awaited = false;
};

struct SharedArray {
  const std::type_info* type;
  std::vector<std::uint32_t> words;  // an allocation each, so that ASan sees its ends
};

class Block {
 public:
  Block(const Launch& launch, bool highest_first, const std::function<void()>& kernel)
      : threads_(launch.threads),
        sized_(launch.shared_bytes / sizeof(float)),
        highest_first_(highest_first),
        kernel_(kernel) {}

  unsigned nth(unsigned i, unsigned count) const { return highest_first_ ? count - 1 - i : i; }

  void reset() {
    std::ranges::fill(threads_, Thread{});
    fill_with_garbage(sized_.data(), sized_.size() * sizeof(float));
    for (SharedArray& array : shared_)
      fill_with_garbage(array.words.data(), 4 * array.words.size());
  }

  /// Up to its end, or to the cluster's barrier, which gives true.
  bool run() {
    const unsigned warps = (blockDim.x + kWarp - 1) / kWarp;
    do {
      for (unsigned i = 0; i < warps; ++i) run_warp(nth(i, warps) * kWarp);
    } while (all_wait(threads_, Stop::block_barrier, "__syncthreads"));
    return all_wait(threads_, Stop::cluster_barrier, "the cluster's barrier");
  }

  Thread& thread() { return threads_[threadIdx.x]; }
  float* sized() { return sized_.data(); }
  bool is_running() const {
    return threads_.front().stop != Stop::start && threads_.front().stop != Stop::end;
  }
  bool has_awaited() const { return std::ranges::all_of(threads_, &Thread::has_awaited); }

  void wait(Stop stop) {
    Thread& thread = threads_[threadIdx.x];
    thread.stop = stop;
    thread.fiber->yield();
  }

  std::uint64_t exchange(std::uint64_t bits, unsigned distance) {
    Thread& thread = threads_[threadIdx.x];
    const unsigned turn = thread.shuffles++ % 2;
    thread.offers[turn] = bits;
    wait(Stop::warp_barrier);
    return threads_[threadIdx.x ^ (distance % kWarp)].offers[turn];
  }

  void* shared(const std::type_info& type, std::size_t bytes) {
    for (SharedArray& array : shared_) {
      if (array.type == &type) return array.words.data();
    }
    void* memory = shared_.emplace_back(&type, std::vector<std::uint32_t>(bytes / 4)).words.data();
    fill_with_garbage(memory, bytes);
    return memory;
  }

 private:
  void run_warp(unsigned first) {
    const unsigned lanes = std::min(kWarp, blockDim.x - first);
    const auto warp = std::span(threads_).subspan(first, lanes);
    for (;;) {
      for (unsigned i = 0; i < lanes; ++i) resume(first + nth(i, lanes));
      if (!all_wait(warp, Stop::warp_barrier, "a shuffle or __syncwarp")) return;
      if (lanes < kWarp) throw Error("a shuffle or __syncwarp in a warp of {} lanes", lanes);
    }
  }

  void resume(unsigned index) {
    Thread& thread = threads_[index];
    threadIdx.x = index;
    if (thread.stop == Stop::start) thread.fiber = Fiber::start(kernel_);
    if (thread.fiber->resume()) thread.stop = Stop::end;
  }

  /// Whether all of them are at this barrier. Throws if only some are.
  static bool all_wait(std::span<const Thread> threads, Stop stop, const char* barrier) {
    const auto waiting = std::ranges::count(threads, stop, &Thread::stop);
    if (waiting > 0 && waiting < std::ssize(threads)) {
      throw Error("only {} of {} threads in block {} reached {}", waiting, threads.size(),
                  blockIdx.x, barrier);
    }
    return waiting > 0;
  }

  std::vector<Thread> threads_;
  std::vector<SharedArray> shared_;
  std::vector<float> sized_;
  bool highest_first_;
  const std::function<void()>& kernel_;
};

Block* running = nullptr;
std::span<Block> cluster;
std::string broken_rule;  // a fiber cannot throw, so it notes the rule and goes on

void run_cluster(unsigned first, bool starts_early) {
  const auto size = static_cast<unsigned>(cluster.size());
  for (Block& block : cluster) block.reset();
  for (unsigned waiting = size; waiting > 0;) {
    waiting = 0;
    for (unsigned i = 0; i < size; ++i) {
      const unsigned member = cluster.front().nth(i, size);
      blockIdx.x = first + member;
      running = &cluster[member];
      waiting += running->run() ? 1 : 0;
    }
    if (!broken_rule.empty()) throw Error("{}", std::exchange(broken_rule, {}));
    if (waiting > 0 && waiting < size)
      throw Error("only {} of {} blocks reached the cluster's barrier", waiting, size);
  }
  if (starts_early && !std::ranges::all_of(cluster, &Block::has_awaited)) {
    throw Error("a kernel that may start early did not wait for the one before");
  }
}

}  // namespace

void run_grid(const Launch& launch, bool highest_first, const std::function<void()>& kernel) {
  gridDim = dim3(launch.blocks);
  blockDim = dim3(launch.threads);
  std::vector<Block> blocks(launch.cluster, Block(launch, highest_first, kernel));
  cluster = blocks;
  const unsigned clusters = launch.blocks / launch.cluster;
  for (unsigned i = 0; i < clusters; ++i)
    run_cluster(blocks.front().nth(i, clusters) * launch.cluster, launch.starts_early);
}

void await_earlier_work() { running->thread().has_awaited = true; }

void arrive_in_cluster() {
  if (std::exchange(running->thread().has_arrived, true)) broken_rule = "a thread arrived twice";
}

void wait_for_cluster() {
  if (!std::exchange(running->thread().has_arrived, false))
    broken_rule = "a thread waited without arriving";
  running->wait(Stop::cluster_barrier);
}

float* shared_floats() { return running->sized(); }

float* in_block_of_cluster(int member, float* own) {
  if (member < 0 || member >= std::ssize(cluster)) {
    broken_rule = "a block reached outside its cluster";
    return own;
  }
  Block& other = cluster[member];
  if (&other != running && !other.is_running())
    broken_rule = "a block reached into one that was not running";
  if (running->thread().has_arrived) broken_rule = "a block reached into another after arriving";
  return other.sized() + (own - running->sized());
}

void __syncthreads() { running->wait(Stop::block_barrier); }
void __syncwarp() { running->wait(Stop::warp_barrier); }

std::uint64_t exchange_in_warp(std::uint64_t bits, int distance) {
  return running->exchange(bits, distance);
}

void* shared_memory(const std::type_info& type, std::size_t bytes) {
  return running->shared(type, bytes);
}

}  // namespace reel::emulator
