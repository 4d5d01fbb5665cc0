// Blocks run one after another. Each thread is a fiber, which runs until it meets a barrier.

#include "emulator/grid.h"

#include <reel/kernels/error.h>
#include <toolkit.h>

#include <algorithm>
#include <array>
#include <span>

#include "emulator/device_memory.h"
#include "emulator/fiber.h"

namespace reel::emulator {
namespace {

constexpr unsigned kWarp = 32;

enum class Stop { start, warp_barrier, block_barrier, end };

struct Thread {
  Stop stop = Stop::start;
  Fiber* fiber = nullptr;
  // What it offers to shuffles. A lane can be one shuffle ahead of another, so there are two.
  std::array<std::uint64_t, 2> offers{};
  unsigned shuffles = 0;
};

struct SharedArray {
  const std::type_info* type;
  std::vector<std::uint32_t> words;  // an allocation each, so that ASan sees its ends
};

class Block {
 public:
  Block(unsigned threads, bool highest_first, const std::function<void()>& kernel)
      : threads_(threads), highest_first_(highest_first), kernel_(kernel) {}

  unsigned nth(unsigned i, unsigned count) const { return highest_first_ ? count - 1 - i : i; }

  void run() {
    std::ranges::fill(threads_, Thread{});
    for (SharedArray& array : shared_)
      fill_with_garbage(array.words.data(), 4 * array.words.size());
    const unsigned warps = (blockDim.x + kWarp - 1) / kWarp;
    do {
      for (unsigned i = 0; i < warps; ++i) run_warp(nth(i, warps) * kWarp);
    } while (all_wait(threads_, Stop::block_barrier, "__syncthreads"));
  }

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
  bool highest_first_;
  const std::function<void()>& kernel_;
};

Block* running = nullptr;

}  // namespace

void run_grid(unsigned blocks, unsigned threads, bool highest_first,
              const std::function<void()>& kernel) {
  gridDim = dim3(blocks);
  blockDim = dim3(threads);
  Block block(threads, highest_first, kernel);
  running = &block;
  for (unsigned i = 0; i < blocks; ++i) {
    blockIdx.x = block.nth(i, blocks);
    block.run();
  }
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
