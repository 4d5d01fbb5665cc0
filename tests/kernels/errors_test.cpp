#include <reel/kernels/cases/batch.h>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

/// The message of the Error that `call` throws.
std::string error_of(FunctionRef<> call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// The same for a kernel, whose error a GPU gives when it is next waited for.
std::string error_of(Workspace& work, FunctionRef<> call) {
  return error_of([&] {
    call();
    work.backend().synchronize();
  });
}

using testing::HasSubstr;

TEST(Errors, AnIndexOutsideTheTableIsNamedAndNothingIsWritten) {
  on_every_device([](Workspace& work) {
    for (const int id : {3, -2}) {
      const Bags bags{2, 3, 1, 2, work.ints({0, id})};
      Real* table = work.reals({1, 2, 3});
      Real* rows = work.reals({4, 5});
      const auto message = HasSubstr(fmt::format("index {} is outside a table of 3 rows", id));
      EXPECT_THAT(error_of(work, [&] { work.backend().gather({bags, table, rows}); }), message);
      EXPECT_THAT(error_of(work, [&] { work.backend().scatter({bags, rows, table}); }), message);
      EXPECT_EQ(work.read(table), Values({1, 2, 3}));
    }
  });
}

TEST(Errors, BagsMustLieWithinTheirIds) {
  on_every_device([](Workspace& work) {
    for (const std::vector<int>& starts : {std::vector{0, 1, 3}, {0, 2, 1}, {-1, 0, 2}}) {
      const Bags bags{2, 3, 1, 2, work.ints({0, 1}), work.ints(starts)};
      const GatherArgs args{bags, work.random(3), work.blank(2)};
      EXPECT_THAT(error_of(work, [&] { work.backend().gather(args); }),
                  HasSubstr("starts must rise"));
    }
  });
}

TEST(Errors, ABadLabelIsNamed) {
  on_every_device([](Workspace& work) {
    const Chain chain{Batch{"", {2}}.pack(work), 3, work.random(6), work.random(15)};
    const auto crf = [&](const std::vector<int>& labels) {
      return error_of(work, [&] {
        work.backend().crf({chain, work.ints(labels), work.blank(1), work.blank(6), nullptr});
      });
    };
    for (const int label : {3, -2}) {
      const auto message = HasSubstr(fmt::format("label {} in row 1", label));
      const CrossEntropyArgs args{
          2, 3, work.random(6), work.ints({0, label}), 0, work.blank(2), work.blank(6)};
      EXPECT_THAT(error_of(work, [&] { work.backend().cross_entropy(args); }), message);
      EXPECT_THAT(crf({0, label}), message);
    }
    EXPECT_THAT(crf({0, kNone}), HasSubstr("sequence 0 is labelled only in part"));
    EXPECT_THAT(crf({kNone, 0}), HasSubstr("sequence 0 is labelled only in part"));
  });
}

TEST(Errors, ABadDeviceOptionIsNamed) {
  EXPECT_THAT(error_of([] { Device::cpu({.threads = -1}); }), HasSubstr("not -1"));
  EXPECT_THAT(error_of([] { Device::cpu({.threads = 5000}); }), HasSubstr("not 5000"));
  EXPECT_THAT(error_of([] { Device::cpu({.real = DType::f64}); }), HasSubstr("no f64"));
  EXPECT_THAT(error_of([] { Device::cpu({.simd = "MMX"}); }),
              HasSubstr("no MMX; it has " + Device::simd_targets().front()));
  EXPECT_THAT(error_of([] { Device::reference(DType::i32); }), HasSubstr("not i32"));
}

}  // namespace
}  // namespace reel::kernels::cases
