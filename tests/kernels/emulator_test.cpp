// Shows that the emulator catches each fault that it claims to.

#include <gmock/gmock.h>
#include <toolkit.h>

#include <array>
#include <bit>
#include <ranges>

#include "emulator/emulator.h"

namespace reel::emulator {
namespace {

using testing::HasSubstr;

class Emulator : public testing::Test {
 protected:
  static constexpr int kInts = 64;

  Emulator() {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&memory, kInts * sizeof(int));
  }

  ~Emulator() override {
    cudaStreamDestroy(stream);
    cudaFree(memory);
  }

  int* ints() const { return static_cast<int*>(memory); }

  template <class... Arguments>
  void start(void (*kernel)(Arguments...), unsigned threads, Arguments... arguments) const {
    const cudaLaunchConfig_t config{1, threads, stream};
    cudaLaunchKernelEx(&config, kernel, arguments...);
  }

  /// Two blocks of one thread, with a float of shared memory each.
  template <class... Arguments>
  void start_with(cudaLaunchAttribute attribute, void (*kernel)(Arguments...),
                  Arguments... arguments) const {
    const cudaLaunchConfig_t config{2, 1, stream, sizeof(float), &attribute, 1};
    cudaLaunchKernelEx(&config, kernel, arguments...);
  }

  /// Waits, and gives the error if there is one.
  std::string finish() const {
    const cudaError_t status = cudaStreamSynchronize(stream);
    return status == cudaSuccess ? "" : cudaGetErrorString(status);
  }

  std::array<int, kInts> read() const {
    std::array<int, kInts> host{};
    cudaMemcpyAsync(host.data(), memory, sizeof host, cudaMemcpyDeviceToHost, stream);
    EXPECT_EQ(finish(), "");
    return host;
  }

  UseMachine machine{{}};
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
};

void store(int* to, int value) { to[threadIdx.x] = value; }

TEST_F(Emulator, TheHostCannotTouchDeviceMemory) {
  start(store, 1, ints(), 7);
  EXPECT_EQ(read()[0], 7);
  EXPECT_DEATH(store(ints(), 8), "");
}

TEST_F(Emulator, FreshMemoryHoldsNans) {
  EXPECT_TRUE(std::isnan(std::bit_cast<float>(read()[5])));
  start(+[](int* out) { *out = std::isnan(shared<float>()) ? 1 : 0; }, 1, ints());
  EXPECT_EQ(read()[0], 1);
}

TEST_F(Emulator, AKernelIsRefusedHostMemory) {
  int on_host = 0;
  start(store, 1, &on_host, 7);
  EXPECT_THAT(finish(), HasSubstr("pointer to host memory"));
}

TEST_F(Emulator, AGraphIsRefusedMemoryThatWasFreedSince) {
  void* other = nullptr;
  cudaMalloc(&other, 4);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  start(store, 1, static_cast<int*>(other), 7);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  EXPECT_EQ(finish(), "");
  cudaFree(other);
  cudaGraphLaunch(ready, stream);
  EXPECT_THAT(finish(), HasSubstr("not allocated"));
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

TEST_F(Emulator, AllocatingOrWaitingSpoilsARecording) {
  const auto spoils = [&](const auto& forbidden) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    const bool refused = forbidden() != cudaSuccess;
    cudaGraph_t graph = nullptr;
    return cudaStreamEndCapture(stream, &graph) != cudaSuccess && refused;
  };
  void* other = nullptr;
  EXPECT_TRUE(spoils([&] { return cudaMalloc(&other, 4); }));
  EXPECT_TRUE(spoils([&] { return cudaFree(memory); }));
  EXPECT_TRUE(spoils([&] { return cudaStreamSynchronize(stream); }));
}

TEST_F(Emulator, WorkWaitsUntilTheHostDoes) {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  const cudaLaunchConfig_t config{1, 1, other};
  cudaLaunchKernelEx(&config, store, ints(), 7);
  EXPECT_NE(read()[0], 7);
  cudaStreamSynchronize(other);
  EXPECT_EQ(read()[0], 7);
  cudaStreamDestroy(other);
}

/// Each thread reads what one in the other warp wrote, after a shuffle but perhaps no barrier.
void swap_warps(int* out, bool barrier) {
  auto& all = shared<std::array<int, 64>>();
  all[threadIdx.x] = static_cast<int>(threadIdx.x);
  const unsigned neighbour = __shfl_xor_sync(~0U, threadIdx.x, 1);
  if (barrier) __syncthreads();
  out[threadIdx.x] = all[neighbour ^ 32];
}

TEST_F(Emulator, AMissingBarrierGivesWrongNumbersInEitherOrder) {
  std::array<int, kInts> right{};
  for (int i = 0; i < kInts; ++i) right[i] = i ^ 33;
  for (const Schedule schedule : {Schedule::prompt, Schedule::late}) {
    const UseMachine use({.schedule = schedule});
    start(swap_warps, kInts, ints(), true);
    EXPECT_EQ(read(), right);
    start(swap_warps, kInts, ints(), false);
    EXPECT_NE(read(), right);
  }
}

TEST_F(Emulator, ABarrierThatSomeThreadsMissIsAnError) {
  start(
      +[] {
        if (threadIdx.x < 40) __syncthreads();
      },
      64);
  EXPECT_THAT(finish(), HasSubstr("only 40 of 64 threads in block 0 reached __syncthreads"));
}

TEST_F(Emulator, AShuffleThatSomeLanesMissIsAnError) {
  start(
      +[] {
        if (threadIdx.x > 0) __shfl_xor_sync(~0U, 1, 1);
      },
      32);
  EXPECT_THAT(finish(), HasSubstr("only 31 of 32 threads"));
}

constexpr cudaLaunchAttribute kPair{cudaLaunchAttributeClusterDimension, {.clusterDim = {2, 1, 1}}};

/// Each block gives the other its number, with or without a barrier first.
void swap_blocks(int* out, bool all_started) {
  const auto meet = [] {
    arrive_in_cluster();
    wait_for_cluster();
  };
  if (all_started) meet();
  *in_block_of_cluster(1 - static_cast<int>(blockIdx.x), shared_floats()) =
      static_cast<float>(blockIdx.x);
  meet();
  out[blockIdx.x] = static_cast<int>(*shared_floats());
}

TEST_F(Emulator, BlocksOfAClusterReachEachOtherOnlyOnceAllHaveStarted) {
  start_with(kPair, swap_blocks, ints(), true);
  EXPECT_THAT(std::vector(std::from_range, read() | std::views::take(2)),
              testing::ElementsAre(1, 0));
  start_with(kPair, swap_blocks, ints(), false);
  EXPECT_THAT(finish(), HasSubstr("reached into one that was not running"));
}

TEST_F(Emulator, ABlockThatHasEndedCannotBeReached) {
  start_with(
      kPair, +[] {
        arrive_in_cluster();
        wait_for_cluster();
        *in_block_of_cluster(1 - static_cast<int>(blockIdx.x), shared_floats()) = 0;
      });
  EXPECT_THAT(finish(), HasSubstr("reached into one that was not running"));
}

TEST_F(Emulator, AKernelThatMayStartEarlyMustWaitForTheLast) {
  const cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization,
                                  {.programmaticStreamSerializationAllowed = 1}};
  start_with(early, +[] { await_earlier_work(); });
  EXPECT_EQ(finish(), "");
  start_with(early, store, ints(), 7);
  EXPECT_THAT(finish(), HasSubstr("did not wait for the one before"));
}

TEST_F(Emulator, AsanSeesPastTheEndOfDeviceAndSharedMemory) {
#ifndef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "needs AddressSanitizer";
#endif
  const auto overrun = [&](void (*kernel)(int*, int)) {
    start(kernel, kInts + 1, ints(), 7);
    finish();
  };
  EXPECT_DEATH(overrun(store), "use-after-poison");
  EXPECT_DEATH(
      overrun([](int*, int value) { store(shared<std::array<int, kInts>>().data(), value); }),
      "heap-buffer-overflow");
}

}  // namespace
}  // namespace reel::emulator
