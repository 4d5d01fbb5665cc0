#include <reel/kernels/cases/forwarding_backend.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

using testing::HasSubstr;

bool has_nan(const Output& output) {
  return std::ranges::any_of(output.values, [](double value) { return std::isnan(value); });
}

TEST(Table, HasUniqueRowsForEveryKernel) {
  std::set<std::string> names;
  std::set<std::string> kernels;
  for (const Case& row : table()) {
    EXPECT_TRUE(names.insert(row.name).second) << row.name;
    kernels.insert(row.kernel());
  }
  EXPECT_THAT(kernels, testing::IsSupersetOf(
                           {"copy",          "map",          "reduce",   "gemm",    "gather",
                            "scatter",       "random",       "replay",   "dropout", "softmax",
                            "cross_entropy", "within_class", "row_map",  "pool",    "recurrent",
                            "crf",           "frozen_gemm",  "unroll",   "viterbi", "grad_norm",
                            "update",        "normalize",    "attention"}));
}

TEST(Table, EveryDeviceAndVariantAgreesWithTheReference) {
  std::vector<Device> devices = {Device::reference(DType::f32)};
  for (const int threads : {1, 2, 5}) {
    for (const Device& device : cpu_devices(threads)) devices.push_back(device);
  }
  devices.push_back(Device::cpu({.threads = 18}));
  const std::vector<Variant> others = variants();
  for (const Case& row : table()) {
    if (row.benchmark) continue;
    const std::vector<Output> wanted = expected(row);
    // An element that every backend leaves unwritten would otherwise pass, as NaN for NaN.
    EXPECT_TRUE(row.name.ends_with("nan") || std::ranges::none_of(wanted, has_nan)) << row.name;
    for (const Device& device : devices) {
      EXPECT_EQ(mismatch(row, run(row, device), wanted), "") << device.name();
    }
    for (const Variant& variant : others) {
      if (!variant.covers(row)) continue;
      EXPECT_EQ(mismatch(row, run(row, variant.device), wanted), "") << variant.name;
    }
  }
}

// reel-bench checks the rest, which take the reference too long.
TEST(Table, SmallerBenchmarkShapesAgreeWithTheReference) {
  const Device device = Device::cpu();
  for (const Case& row : table()) {
    if (!row.benchmark || row.flops > 200'000'000 || row.moved > 1'000'000) continue;
    EXPECT_EQ(mismatch(row, run(row, device), expected(row)), "");
  }
}

TEST(Table, GradientsAgreeWithFiniteDifferences) {
  std::set<std::string> checked;
  for (const Case& row : table()) {
    if (!row.differentiable || row.benchmark) continue;
    EXPECT_EQ(gradient_mismatch(row), "");
    checked.insert(row.kernel());
  }
  EXPECT_THAT(checked, testing::IsSupersetOf({"recurrent", "pool", "scatter", "cross_entropy",
                                              "within_class", "crf", "normalize", "attention"}));
}

TEST(Table, ThreadsGiveTheSameBytesEachTime) {
  const Device device = Device::cpu({.threads = 5});
  for (Case row : table()) {
    if (row.benchmark || row.moved < 10'000) continue;
    row.roundings = 0;
    EXPECT_EQ(mismatch(row, run(row, device), run(row, device)), "");
  }
}

TEST(Comparison, FailsOnAPlantedNanOrError) {
  const Case row = row_named("gemm/nn/11x99x13");
  const std::vector<Output> wanted = expected(row);
  const std::vector<Output> right = run(row, Device::cpu());
  ASSERT_EQ(mismatch(row, right, wanted), "");
  for (const double error : {kNaN, kInf, 1e-4}) {
    std::vector<Output> wrong = right;
    wrong[0].values[1088] += error;
    EXPECT_THAT(mismatch(row, wrong, wanted), HasSubstr("gemm/nn/11x99x13: c[1088]")) << error;
    EXPECT_THAT(mismatch(row, right, wrong), HasSubstr("c[1088]")) << error;
  }
  std::vector<Output> shorter = right;
  shorter[0].values.pop_back();
  EXPECT_THAT(mismatch(row, shorter, wanted), HasSubstr("1088 elements"));
  EXPECT_NE(mismatch(row, {}, {}), "");
}

TEST(Comparison, AllowsIntegersNoError) {
  const Case row{.name = "any", .roundings = 1 << 30};
  EXPECT_NE(mismatch(row, {{"ids", DType::i32, {7}}}, {{"ids", DType::i32, {8}}}), "");
}

TEST(Comparison, FailsWhenAKernelLeavesARowUnwritten) {
  struct SkipsLastRow : ForwardingBackend {
    using ForwardingBackend::ForwardingBackend;
    void gemm(const GemmArgs& args) override {
      GemmArgs fewer = args;
      --fewer.m;
      ForwardingBackend::gemm(fewer);
    }
  };
  const Device broken = device_with<SkipsLastRow>(Device::cpu());
  // The second is checked by its shortcut.
  for (const Case& row : {row_named("gemm/nn/11x99x13"), row_named("gemm/nn/2560x512x128")}) {
    EXPECT_THAT(mismatch(row, run(row, broken), expected(row)), HasSubstr("is nan"));
  }
}

TEST(Comparison, GradientCheckFailsOnAWrongGradient) {
  EXPECT_THAT(gradient_mismatch(row_named("recurrent/lstm+mask+window-1/ragged-5x19")),
              HasSubstr("finite differences"));
  EXPECT_THAT(gradient_mismatch(row_named("gemm/nn/1x1x1")), HasSubstr("no gradient"));
}

}  // namespace
}  // namespace reel::kernels::cases
