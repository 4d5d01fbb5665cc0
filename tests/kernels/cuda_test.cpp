// The CUDA backend, on the emulator and on a real card.

#include <reel/kernels/cases/conformance.h>

#include <numeric>
#include <set>
#include <thread>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

using Cuda = CudaTest;
ON_BOTH_CARDS(Cuda);

void expect_passed(const Conformance& report) {
  EXPECT_THAT(report.kernels, testing::Not(IsEmpty()));
  for (const KernelResult& result : report.kernels) EXPECT_THAT(result.failures, IsEmpty());
}

TEST_P(Cuda, PassesTheTablePlainlyAndReplayed) {
  expect_passed(check_device(card(), Coverage::small));
}

TEST(EmulatedCuda, TimesOnlyTheWorkThatItIsGiven) {
  Workspace work(emulator::device());
  const Step step = row_named("gemm/nn/131x37x41").setup(work);
  const auto seconds_for = [&](int steps) {
    return work.backend().seconds_of([&] {
      for (int i = 0; i < steps; ++i) step(work.backend());
    });
  };
  EXPECT_GT(seconds_for(2), 0);
  for (int i = 0; i < 20; ++i) step(work.backend());  // still queued
  EXPECT_EQ(seconds_for(0), 0);
}

TEST_P(Cuda, PassesTheTableWithoutItsTuning) {
  expect_passed(check_device(card({.tuned = false}), Coverage::small));
}

// One has no clusters and little shared memory. One has clusters, but no kernels that use them.
TEST(EmulatedCuda, PassesTheRecurrentRowsOnOlderCardsAndBuilds) {
  for (const emulator::Machine& older :
       {emulator::Machine{.generation = 7, .shared_bytes = 64 << 10},
        emulator::Machine{.compiled_generation = 8, .multiprocessors = 4}}) {
    const emulator::UseMachine machine(older);
    expect_passed(check_device(emulator::device(), Coverage::small, "recurrent"));
  }
}

// With each row on a fresh backend, whose scratch memory is NaNs, and threads in the other order.
TEST(EmulatedCuda, PassesTheTableWhenWorkRunsAtOnce) {
  const emulator::UseMachine machine({.schedule = emulator::Schedule::prompt});
  const Device device = emulator::device();
  for (const Case& row : table()) {
    if (row.benchmark) continue;
    EXPECT_EQ(mismatch(row, run(row, device), expected(row)), "");
  }
}

TEST_P(Cuda, RoundsProductsOnlyAsFarAsItIsAskedTo) {
  try {
    card({.precision = Precision::tf32});
  } catch (const DeviceError& error) {
    ASSERT_THAT(error.what(), HasSubstr("has no tf32"));
    GTEST_SKIP() << error.what();
  }
  const auto times_identity = [](Precision precision) {
    constexpr Index kSide = 256;  // large enough that cuBLAS wants the tensor cores
    Workspace work(card({.precision = precision, .tuned = false}));
    Values identity(kSide * kSide);
    for (Index i = 0; i < kSide; ++i) identity[i * kSide + i] = 1;
    const Matrix a{work.reals(Values(kSide * kSide, 1 + 0x1p-9 + 0x1p-14)), kSide};
    Real* c = work.blank(kSide * kSide);
    work.backend().gemm({kSide, kSide, kSide, a, {work.reals(identity), kSide}, c});
    return work.read(c)[0];
  };
  EXPECT_EQ(times_identity(Precision::fp32), 1 + 0x1p-9 + 0x1p-14);
  EXPECT_EQ(times_identity(Precision::tf32), 1 + 0x1p-9);
  EXPECT_EQ(times_identity(Precision::bf16), 1);

  // Tuned, it would round next to none of these small products.
  for (const Precision precision : {Precision::tf32, Precision::bf16}) {
    expect_passed(check_device(card({.precision = precision, .tuned = false}), Coverage::small));
  }
}

TEST_P(Cuda, DropsTheSameUnitsAsTheCpu) {
  Case row = row_named("dropout/0.3+ragged/tagger-256");
  row.roundings = 0;
  EXPECT_EQ(mismatch(row, run(row, card()), run(row, Device::cpu())), "");
}

TEST_P(Cuda, AnUploadsSourceMayBeReusedAtOnce) {
  const auto backend = card().driver().open();
  // Several times round the ring, in pieces that end in the middle of its slots.
  constexpr Index kPieces = 30, kPiece = 33'331;
  const auto memory = backend->allocate(kPieces * kPiece * 4);
  std::vector<int> piece(kPiece);
  for (Index i = 0; i < kPieces; ++i) {
    std::iota(piece.begin(), piece.end(), i * kPiece);
    backend->upload(static_cast<int*>(memory.get()) + i * kPiece, piece.data(), kPiece * 4);
  }
  std::vector<int> wanted(kPieces * kPiece);
  std::vector<int> got(wanted.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  backend->download(got.data(), memory.get(), kPieces * kPiece * 4);
  EXPECT_TRUE(got == wanted);
}

TEST_P(Cuda, MemoryMayBeFreedWhileWorkThatReadsItIsQueued) {
  Workspace work(card());
  Backend& backend = work.backend();
  Real* y = work.blank(1);
  {
    const float seven = 7;
    const std::shared_ptr<void> x = backend.allocate(sizeof seven);
    backend.upload(x.get(), &seven, sizeof seven);
    backend.map({MapOp::add, {1, {1}, y, {1}, {x.get(), {1}}, {.constant = 1}}});
  }
  EXPECT_THAT(work.read(y), ElementsAre(8));
}

TEST_P(Cuda, AReplayRepeatsTheSecondStepsArgumentsOnNewData) {
  Workspace work(card());
  Backend& backend = work.backend();
  Real* x = work.reals({0});
  Real* y = work.blank(1);
  int calls = 0;
  const auto step = [&](std::uint64_t key, double input, double addend) {
    work.write(x, {input});
    backend.replay(key, [&] {
      ++calls;
      backend.map({MapOp::add, {1, {1}, y, {1}, {x, {1}}, {.constant = addend}}});
    });
    return work.read(y)[0];
  };
  EXPECT_EQ(step(1, 1, 10), 11);
  EXPECT_EQ(step(1, 2, 20), 22);
  EXPECT_EQ(step(1, 3, 30), 23);
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(step(2, 4, 40), 44);
  backend.forget_replays();
  EXPECT_EQ(step(1, 5, 50), 55);
}

TEST_P(Cuda, AStepThatCannotBeRepeatedIsRefusedAndHarmsNothing) {
  Workspace work(card());
  Backend& backend = work.backend();
  int* counter = work.ints({0});
  const auto refuses = [&](std::uint64_t key, const char* cause, FunctionRef<> step) {
    EXPECT_THAT([&] { backend.replay(key, step); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refuses(1, "cannot upload", [&] { work.write(counter, {1}); });
  refuses(2, "cannot read a result", [&] { work.read(counter); });
  refuses(3, "or wait for one", [&] { backend.synchronize(); });
  std::shared_ptr<void> kept;
  const auto allocating = [&] {
    backend.increment(counter);
    kept = backend.allocate(4);
  };
  backend.replay(4, allocating);
  refuses(4, "cannot allocate", allocating);

  for (int i = 0; i < 3; ++i) backend.replay(5, [&] { backend.increment(counter); });
  EXPECT_THAT(work.read(counter), ElementsAre(4));
}

TEST_P(Cuda, ABadIdInAReplayedStepIsReportedOnceAndStopsTheUpdate) {
  Workspace work(card());
  Backend& backend = work.backend();
  int* ids = work.ints({0});
  const Trainable table{2, 1, work.reals({1, 2}), work.reals({0, 0}), work.reals({0, 0})};
  const GatherArgs gather{{1, 2, 1, 1, ids}, table.value, work.blank(1)};
  const UpdateArgs halve{.rule = UpdateRule::sgd,
                         .parameters = {&table, 1},
                         .learning_rate = work.reals({1}),
                         .step = work.ints({1}),
                         .weight_decay = 0.5};
  const auto step = [&] {
    backend.gather(gather);
    backend.update(halve);
  };
  for (const double id : {0, 1, 7}) {
    work.write(ids, {id});
    if (id == 7) work.write(table.grad, {3, 3});
    backend.replay(1, step);
  }
  EXPECT_THAT([&] { backend.synchronize(); }, ThrowsMessage<Error>(HasSubstr("index 7")));
  EXPECT_THAT(work.read(table.value), ElementsAre(0.25, 0.5));
  EXPECT_THAT(work.read(table.grad), ElementsAre(0, 0));
}

TEST_P(Cuda, RunningOutOfMemorySuggestsASmallerBatchAndHarmsNothing) {
  const Case row = row_named("scatter/root/331x67-of-203");
  Workspace work(card());
  const Step step = row.setup(work);
  EXPECT_THAT(
      [&] { work.backend().allocate(Index{1} << 42); },
      ThrowsMessage<DeviceError>(AllOf(HasSubstr("out of memory"), HasSubstr("smaller batch"))));
  step(work.backend());
  EXPECT_EQ(mismatch(row, work.outputs(), expected(row)), "");
}

TEST_P(Cuda, ABackendSeesWhatAnotherHasQueued) {
  const Device device = card();
  Workspace writer(device);
  int* counter = writer.ints({0});
  for (int i = 0; i < 100; ++i)
    writer.backend().replay(1, [&] { writer.backend().increment(counter); });
  int seen = 0;
  device.driver().open()->download(&seen, counter, sizeof seen);
  EXPECT_EQ(seen, 100);
}

TEST_P(Cuda, ABackendMayEndWhileAnotherRecords) {
  const Case row = row_named("recurrent/lstm+both/ragged-5x19");
  auto ending = std::make_unique<Workspace>(card());
  row.setup (*ending)(ending->backend());  // starts cuBLAS
  Workspace work(card());
  int* counter = work.ints({0});
  std::jthread other;
  for (const bool records : {false, true}) {
    work.backend().replay(1, [&] {
      work.backend().increment(counter);
      if (!records) return;
      other = std::jthread([&] { ending.reset(); });
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // its chance to do harm
    });
  }
  EXPECT_THAT(work.read(counter), ElementsAre(2));
}

TEST_P(Cuda, ThreadsMayRecordAndAllocateAtOnce) {
  const Device device = card();
  std::array<std::string, 3> failures;
  {
    std::vector<std::jthread> threads;
    threads.reserve(failures.size());
    for (std::string& failure : failures) {
      threads.emplace_back([&, row = row_named("recurrent/lstm+both/ragged-5x19")] {
        try {
          for (int i = 0; i < 5 && failure.empty(); ++i) {
            Workspace work(device);
            const Step step = row.setup(work);
            const std::vector<Values> start = work.read_all();
            for (int turn = 0; turn < 2; ++turn) {
              work.write_all(start);
              work.backend().replay(1, [&] { step(work.backend()); });
            }
            failure = mismatch(row, work.outputs(), expected(row));
          }
        } catch (const Error& error) {
          failure = error.what();
        }
      });
    }
  }
  EXPECT_THAT(failures, testing::Each(""));
}

TEST_P(Cuda, CapacitiesComeInFewSizesAndWasteLittle) {
  const auto capacity = card().driver().capacity;
  std::set<Index> sizes;
  for (Index exact = 0; exact <= 4096; ++exact) {
    ASSERT_GE(capacity(exact), exact);
    ASSERT_LE(capacity(exact), std::max<Index>(8, exact * 3 / 2));
    sizes.insert(capacity(exact));
  }
  EXPECT_EQ(sizes.size(), 19);
}

TEST(EmulatedCuda, TwoCardsMayTakeTurnsOnOneThread) {
  const Case row = row_named("recurrent/lstm+both/ragged-5x19");
  Workspace first(emulator::device({.index = 0}));
  Workspace second(emulator::device({.index = 1}));
  const std::array steps = {row.setup(first), row.setup(second)};
  steps[0](first.backend());
  steps[1](second.backend());
  EXPECT_EQ(mismatch(row, first.outputs(), expected(row)), "");
  EXPECT_EQ(mismatch(row, second.outputs(), expected(row)), "");
}

TEST(EmulatedCuda, NamesWhatTheMachineLacks) {
  const auto error_on = [](const emulator::Machine& machine, const CudaOptions& options = {}) {
    const emulator::UseMachine use(machine);
    try {
      return emulator::device(options).name();
    } catch (const MissingDevice& error) {
      return std::string("missing: ") + error.what();
    } catch (const DeviceError& error) {
      return std::string(error.what());
    }
  };
  EXPECT_EQ(error_on({}, {.index = 1}), "cuda:1 (Emulator, fp32)");
  EXPECT_EQ(error_on({.driver_version = 0}), "missing: no NVIDIA driver is installed");
  EXPECT_EQ(error_on({.cards = 0}), "missing: the NVIDIA driver sees no card");
  EXPECT_EQ(error_on({.driver_version = 12040}),
            "the NVIDIA driver supports CUDA 12.4, and this build needs CUDA 13");
  EXPECT_THAT(error_on({}, {.index = 2}), HasSubstr("there is no card 2"));
  EXPECT_THAT(error_on({.generation = 7}, {.precision = Precision::tf32}),
              HasSubstr("has no tf32"));
  EXPECT_EQ(error_on({.has_cublas = false}), "cannot load cuBLAS");
}

}  // namespace
}  // namespace reel::kernels::cases
