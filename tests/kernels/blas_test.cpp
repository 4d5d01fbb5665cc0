#include <dlfcn.h>

#include <filesystem>
#include <latch>
#include <thread>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

std::ptrdiff_t threads_in_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// Linux may list a thread for a moment after it has been joined.
bool settles_to_one_thread() {
  for (int tries = 0; tries < 500 && threads_in_process() > 1; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return threads_in_process() == 1;
}

TEST(Blas, HidesItsSymbols) {
  void* library = dlopen("libreel_blas.so", RTLD_LAZY | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  EXPECT_NE(dlsym(library, "_ZN4reel7kernels13blas_multiplyERKNS0_7ProductE"), nullptr);
  for (const char* symbol : {"cblas_sgemm", "sgemm_", "openblas_set_num_threads", "gotoblas",
                             "blas_thread_shutdown_", "blas_memory_alloc"}) {
    EXPECT_EQ(dlsym(library, symbol), nullptr) << symbol;
  }
  dlclose(library);
}

// OpenBLAS starts its threads in a constructor, and ours ends them, whichever runs first.
TEST(Blas, LeavesNoThreadsRunning) {
  EXPECT_TRUE(settles_to_one_thread()) << "after loading";
  // Large enough that OpenBLAS would share it out. The last target sends it there.
  run(row_named("gemm/nn/2560x512x128"),
      Device::cpu({.threads = 1, .simd = Device::simd_targets().back()}));
  EXPECT_TRUE(settles_to_one_thread()) << "after a product";
}

TEST(Blas, ConcurrentProductsAreRightOnEveryTarget) {
  std::vector<Device> devices = cpu_devices(2);
  for (const Variant& variant : variants()) devices.push_back(variant.device);
  // Too big for OpenBLAS's small-matrix kernels, so that it goes through the shared buffers.
  const Case row = row_named("gemm/nn/32x512x128");
  const std::vector<Output> wanted = expected(row);
  for (const Device& device : devices) {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        Workspace work(device);
        const Step step = row.setup(work);
        for (int round = 0; round < 40; ++round) {
          step(work.backend());
          ASSERT_EQ(mismatch(row, work.outputs(), wanted), "") << device.name();
        }
      });
    }
  }
}

// Debian's build has 128. A product outlasts a thread's turn on a core, so they all overlap.
TEST(Blas, TakesMoreCallersAtOnceThanItHasBuffers) {
  constexpr Index kCallers = 256, kSide = 128, kDepth = 16384;
  const Device device = variants().front().device;
  Workspace inputs(device);
  const Real* ones = inputs.reals(Values(kSide * kDepth, 1));
  std::latch start(kCallers);
  std::vector<std::jthread> callers(kCallers);
  testing::internal::CaptureStderr();
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      Workspace work(device);
      Real* c = work.blank(kSide * kSide);
      start.arrive_and_wait();
      work.backend().gemm({kSide, kSide, kDepth, {ones, kDepth}, {ones, kSide}, c});
      EXPECT_TRUE(work.read(c) == Values(kSide * kSide, kDepth));
    });
  }
  callers.clear();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace reel::kernels::cases
