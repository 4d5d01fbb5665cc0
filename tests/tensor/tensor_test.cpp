#include <reel/tensor/lookup.h>
#include <reel/tensor/math.h>
#include <reel/tensor/ragged.h>

#include <limits>
#include <numeric>

#include "support/checks.h"
#include "support/devices.h"

namespace reel {
namespace {

/// 0, 1, 2 and so on.
Tensor counting(Context& context, const Shape& shape) {
  Values values(shape.count());
  std::iota(values.begin(), values.end(), 0);
  return Tensor::from(context, shape, values);
}

TEST(Comparison, FailsOnNanAndInfinity) {
  EXPECT_TRUE(near({1}, {1}));
  EXPECT_FALSE(near({1}, {1.001}));
  EXPECT_FALSE(near({1}, {1, 1}));
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_FALSE(near({bad}, {1}));
    EXPECT_FALSE(near({1}, {bad}));
    EXPECT_FALSE(near({bad}, {bad}));
  }
}

TEST(Tensor, ViewsShareElementsAndCopiesDoNot) {
  on_every_device([](Context& context) {
    const Tensor x = counting(context, {2, 3});
    EXPECT_TRUE(holds(x.transpose(), {3, 2}, {0, 3, 1, 4, 2, 5}));
    EXPECT_TRUE(holds(x.transpose().reshape({6}), {6}, {0, 3, 1, 4, 2, 5}));
    EXPECT_TRUE(holds(x.slice(-1, 1, 3), {2, 2}, {1, 2, 4, 5}));
    EXPECT_TRUE(holds(x.select(1, 2).unsqueeze(0), {1, 2}, {2, 5}));
    EXPECT_TRUE(holds(x.select(1, 2).unsqueeze(1).broadcast_to({2, 2}), {2, 2}, {2, 2, 5, 5}));
    EXPECT_FALSE(x.transpose().is_contiguous());
    EXPECT_TRUE(x.select(0, 1).unsqueeze(-1).is_contiguous());

    const Tensor copy = x.clone();
    x.transpose().select(0, 1).fill(-1);
    x.reshape({3, 2}).select(0, 0) += Tensor::full(context, {}, 10);
    EXPECT_TRUE(holds(x, {2, 3}, {10, 9, 2, 3, -1, 5}));
    EXPECT_TRUE(holds(copy, {2, 3}, {0, 1, 2, 3, 4, 5}));
  });
}

TEST(Tensor, Broadcasts) {
  on_every_device([](Context& context) {
    const Tensor column = counting(context, {2, 1});
    const Tensor row = counting(context, {3});
    const Tensor grid = column * 10 + row;
    EXPECT_TRUE(holds(grid, {2, 3}, {0, 1, 2, 10, 11, 12}));
    EXPECT_TRUE(holds(6 / (1 + row), {3}, {6, 3, 2}));
    EXPECT_TRUE(holds(maximum(column, row), {2, 3}, {0, 1, 2, 1, 1, 2}));
    EXPECT_TRUE(holds(equal(ints_of(context, {0, 5, 2}), row), {3}, {1, 0, 1}));
    EXPECT_TRUE(holds(counting(context, {2, 1, 2}) - column, {2, 2, 2}, {0, 1, -1, 0, 2, 3, 1, 2}));
    EXPECT_TRUE(holds(sum_to(grid, {2, 1}), {2, 1}, {3, 33}));
    EXPECT_TRUE(holds(sum_to(grid, {3}), {3}, {10, 12, 14}));
    grid.assign(column);
    EXPECT_TRUE(holds(grid, {2, 3}, {0, 0, 0, 1, 1, 1}));
  });
}

TEST(Tensor, ReadsAllOfAnOverlappingSourceBeforeWriting) {
  on_every_device([](Context& context) {
    const Tensor line = counting(context, {5});
    line.slice(0, 1, 5).assign(line.slice(0, 0, 4));
    EXPECT_TRUE(holds(line, {5}, {0, 0, 1, 2, 3}));
    line.slice(0, 1, 5) += line.slice(0, 0, 4);
    EXPECT_TRUE(holds(line, {5}, {0, 0, 1, 3, 5}));

    const Tensor square = counting(context, {2, 2});
    square.assign(square.transpose());
    EXPECT_TRUE(holds(square, {2, 2}, {0, 2, 1, 3}));
    square += square.select(0, 0);
    EXPECT_TRUE(holds(square, {2, 2}, {0, 4, 1, 5}));
    add_matmul(square, square, square);
    EXPECT_TRUE(holds(square, {2, 2}, {4, 24, 6, 34}));
  });
}

TEST(Tensor, MayBeEmptyOrHaveNoAxes) {
  on_every_device([](Context& context) {
    const Tensor none = Tensor::zeros(context, {0, 3});
    EXPECT_TRUE(holds(tanh(none + counting(context, {3})), {0, 3}, {}));
    EXPECT_TRUE(holds(softmax(none.transpose()), {3, 0}, {}));
    EXPECT_TRUE(holds(sum(none), {}, {0}));
    EXPECT_TRUE(holds(sum(none, 0), {3}, {0, 0, 0}));
    EXPECT_TRUE(holds(matmul(none, counting(context, {3, 2})), {0, 2}, {}));
    EXPECT_TRUE(holds(matmul(none.transpose(), none), {3, 3}, Values(9)));
    EXPECT_TRUE(holds(affine(Tensor::zeros(context, {1, 0}), none, counting(context, {3})), {1, 3},
                      {0, 1, 2}));
    EXPECT_TRUE(holds(counting(context, {4}).slice(0, 4, 4).detach(), {0}, {}));

    const Tensor two = Tensor::full(context, {}, 2);
    EXPECT_EQ((two * two).item(), 4);
    EXPECT_EQ(sum(two).item(), 2);
    EXPECT_TRUE(holds(two.unsqueeze(0), {1}, {2}));
    EXPECT_TRUE(holds(two.broadcast_to({2}), {2}, {2, 2}));
  });
}

TEST(Tensor, MultipliesReducesAndGathersViews) {
  on_every_device([](Context& context) {
    const Tensor x = counting(context, {2, 3});
    EXPECT_TRUE(holds(matmul(x, x.transpose()), {2, 2}, {5, 14, 14, 50}));
    EXPECT_TRUE(holds(matmul(x.select(1, 1), x.slice(1, 1, 3)), {2}, {17, 22}));
    EXPECT_TRUE(holds(matmul(x.select(0, 1).broadcast_to({2, 3}), x.transpose()), {2, 2},
                      {14, 50, 14, 50}));
    EXPECT_TRUE(holds(matmul(x.unsqueeze(1), x.unsqueeze(2)), {2, 1, 1}, {5, 50}));
    EXPECT_TRUE(holds(sum(x.transpose(), -1), {3}, {3, 5, 7}));
    EXPECT_TRUE(holds(max(minimum(x, 4), 1).value, {2}, {2, 4}));
    EXPECT_TRUE(holds(max(minimum(x, 4), 1).index, {2}, {2, 1}));
    EXPECT_TRUE(holds(softmax(log(x.select(0, 1))), {3}, {3. / 12, 4. / 12, 5. / 12}));

    const Lookup lookup{.ids = ints_of(context, {1, kNone, 1})};
    EXPECT_TRUE(holds(gather(x.transpose(), lookup), {3, 2}, {1, 4, 0, 0, 1, 4}));
    const Tensor touched = Tensor::zeros(context, {2}, DType::i32);
    scatter_add(x, lookup, Tensor::full(context, {3, 3}, 1), touched);
    EXPECT_TRUE(holds(x, {2, 3}, {0, 1, 2, 5, 6, 7}));
    EXPECT_TRUE(holds(touched, {2}, {0, 1}));
  });
}

TEST(Tensor, EndsWithItsScopeUnlessDetached) {
  Context context(Device::reference());
  const Tensor before = counting(context, {2});
  Tensor temporary;
  Tensor kept;
  Tensor view;
  {
    const Scope outer(context);
    const Tensor next = before + 1;
    {
      const Scope inner(context);
      temporary = next * 2;
      kept = temporary.detach();
      view = before.slice(0, 1, 2);
    }
    EXPECT_REFUSED(temporary.to_vector(), "detach()");
    EXPECT_TRUE(holds(next, {2}, {1, 2}));
  }
  const Scope later(context);  // takes the same memory again
  Tensor::full(context, {100}, 7);
  EXPECT_REFUSED(temporary + 1, "after its tape or scope ended");
  EXPECT_REFUSED(temporary.select(0, 0).fill(0), "after its tape or scope ended");
  EXPECT_TRUE(holds(kept, {2}, {2, 4}));
  EXPECT_TRUE(holds(view, {1}, {1}));
}

TEST(Tensor, MovesOnlyBetweenContextsOfOneDevice) {
  Context context(Device::reference());
  Context sibling(context.device());
  Context stranger(Device::cpu({.threads = 1}));
  const Tensor x = counting(context, {2});
  EXPECT_TRUE(holds(x.on(sibling) + x, {2}, {0, 2}));
  EXPECT_REFUSED(counting(stranger, {2}) + x, "was used on another");
  EXPECT_REFUSED(Tensor::zeros(stranger, {2}, DType::f64), "no f64");
  const Scope scope(context);
  EXPECT_REFUSED(x.clone().on(sibling), "detach()");
}

TEST(Tensor, DrawsDependOnSeedAndStepButNotOnDevice) {
  const auto draw = [](Context& context) { return Tensor::normal(context, {20}).to_vector(); };
  Context first(Device::reference());
  Context reseeded(Device::reference(), {.seed = 1});
  const Values values = draw(first);
  on_every_device([&](Context& context) { EXPECT_TRUE(near(draw(context), values)); });
  EXPECT_NE(draw(reseeded), values);
  EXPECT_NE(draw(first), values);
  first.begin_step();
  EXPECT_NE(draw(first), values);
  first.set_step(0);
  EXPECT_EQ(draw(first), values);
}

TEST(Tensor, MistakesGetOneLineThatNamesTheShapes) {
  Context context(Device::reference());
  const Tensor x = counting(context, {2, 3});
  const Tensor y = counting(context, {4});
  const Tensor ids = ints_of(context, {0, 2});
  EXPECT_REFUSED(x + y, "[2, 3] and [4]");
  EXPECT_REFUSED(x.assign(y), "[4] and [2, 3]");
  EXPECT_REFUSED(x.select(0, 0).assign(x), "[2, 3] to [3]");
  EXPECT_REFUSED(matmul(x, x), "[2, 3] by [2, 3]");
  EXPECT_REFUSED(affine(x, x.transpose(), y), "[4], but must be [2]");
  EXPECT_REFUSED(x.reshape({5}), "[2, 3] to [5]");
  EXPECT_REFUSED(x.slice(1, 2, 4), "2 to 4 from axis 1 of [2, 3]");
  EXPECT_REFUSED(x.select(0, 2), "[2, 3] has no index 2");
  EXPECT_REFUSED(sum(x, -3), "[2, 3] has no axis -3");
  EXPECT_REFUSED(max(x.slice(0, 0, 0), 0), "[0, 3] is empty");
  EXPECT_REFUSED(x.item(), "[2, 3]");
  EXPECT_REFUSED(y.broadcast_to({2, 4}).fill(0), "broadcast to [2, 4]");
  EXPECT_REFUSED(tensor_of(context, {2, 2}, {1}), "[2, 2] takes 4 values, not 1");
  EXPECT_REFUSED(Tensor::zeros(context, {2, -1}), "[2, -1]");
  EXPECT_REFUSED(Tensor::zeros(context, {1 << 30, 1 << 30, 1 << 30}), "too large");
  EXPECT_REFUSED(Tensor::zeros(context, {1, 1, 1, 1, 1, 1}).unsqueeze(0), "at most 6 axes");
  EXPECT_REFUSED(gather(x, {.ids = ids}), "index 2 is outside a table of 2 rows");
  EXPECT_REFUSED(gather(x, {.ids = y}), "expected i32");
  EXPECT_REFUSED(ids + 1, "i32");
  EXPECT_REFUSED(Tensor() + x, "undefined");
}

TEST(Ragged, PacksTimeMajorAndLongestFirst) {
  Context context(Device::reference());
  const auto [ids, layout] = Ragged::from(context, {{10}, {20, 21, 22}, {30, 31}});
  EXPECT_TRUE(holds(ids, {6}, {20, 30, 10, 21, 31, 22}));
  EXPECT_TRUE(holds(layout.lengths(), {3}, {1, 3, 2}));
  EXPECT_TRUE(holds(layout.last_rows(), {3}, {2, 5, 4}));
  EXPECT_TRUE(holds(layout.padded_rows(), {3, 3}, {2, 0, 1, kNone, 3, 4, kNone, 5, kNone}));

  const RaggedBags bags = RaggedBags::from(context, {{{1, 2}}, {{}, {3}}});
  EXPECT_TRUE(holds(bags.ids, {3}, {1, 2, 3}));
  EXPECT_TRUE(holds(bags.starts, {4}, {0, 0, 2, 3}));

  Context unasked(any_card());
  EXPECT_TRUE(holds(Ragged::from(unasked, {{1}, {2}}).data, {2}, {1, 2}));
  Context roomy(with_spare_capacity(Device::reference()), {.spare_rows = true});
  EXPECT_TRUE(holds(Ragged::from(roomy, {{1}, {2}}).data, {4}, {1, 2, kNone, kNone}));

  EXPECT_REFUSED(Layout(context, {2, -1}), "length -1");
  EXPECT_REFUSED(Ragged::from(context, {{1, 2}, {1, 2, 3}}, 2), "sequence 1 has 3 values");
}

TEST(Ragged, GivesBackWhatItWasGiven) {
  using Ids = std::vector<std::vector<int>>;
  on_every_device([](Context& context) {
    for (const Ids& ids : {Ids{{1}, {}, {2, 3, 4}, {5, 6}, {7, 8}}, Ids(2), Ids()}) {
      EXPECT_EQ(Ragged::from(context, ids).to_vectors<int>(), ids);
    }
    const std::vector<Values> vectors = {{1, 2}, {}, {3, 4, 5, 6.5}};
    EXPECT_EQ(Ragged::from(context, vectors, 2).to_vectors(), vectors);
  });
}

}  // namespace
}  // namespace reel
