#include <reel/layers/linear.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>

#include "support/checks.h"
#include "support/devices.h"

namespace reel {
namespace {

/// Two layers both ways from a given state, then a linear layer.
struct Stack {
  Stack(Context& context, Cell cell)
      : recurrent(context, cell, {.input = 5, .hidden = 19, .layers = 2, .bidirectional = true}),
        linear(context, 38, 3),
        x(Tensor::uniform(context, {7, 4, 5})),
        state(Tensor::uniform(context, recurrent.state_shape(4))) {}

  Values predict(Context& context) const {
    Tape tape(context, Mode::predict);
    const Layout layout(context, std::vector{3, 7, 0, 1});
    const Var h = tape.constant(state);
    const RecurrentResult out = recurrent.run(Sequence::from_padded(tape.constant(x), layout),
                                              {h, recurrent.cell() == Cell::lstm ? h * 2 : Var()});
    Values all = linear(out.output).padded().value().to_vector();
    for (const Var part : {out.state.h, out.state.c}) {
      if (part.defined()) std::ranges::copy(part.value().to_vector(), std::back_inserter(all));
    }
    return all;
  }

  Recurrent recurrent;
  Linear linear;
  Tensor x, state;
};

TEST(Frozen, LayersPredictAsTheyDidBefore) {
  on_every_device([](Context& context) {
    for (const Cell cell : kernels::kCells) {
      const Stack stack(context, cell);
      const Values before = stack.predict(context);
      freeze(parameters(stack.recurrent, stack.linear));
      EXPECT_TRUE(near(stack.predict(context), before, tolerance_of(context)))
          << shape_of(cell).name;
    }
  });
}

TEST(Frozen, Int8IsNearAndTheSameOnEveryInstructionSetThatHasIt) {
  Values first;
  for (const std::string& simd : Device::simd_targets()) {
    if (simd != "AVX3" && simd != "AVX2" && simd != "SSE4") continue;
    Context context(Device::cpu({.threads = 1, .simd = simd}));
    const Linear linear(context, 131, 70);
    const Tensor x = Tensor::uniform(context, {5, 131});
    const auto predict = [&] {
      Tape tape(context, Mode::predict);
      return linear(tape.constant(x)).value().to_vector();
    };
    const Values exact = predict();
    freeze(linear.parameters(), {.int8 = true});
    const Values rounded = predict();
    EXPECT_TRUE(near(rounded, exact, 0.02)) << simd;
    EXPECT_FALSE(near(rounded, exact, 1e-4)) << simd;
    if (first.empty()) first = rounded;
    EXPECT_TRUE(near(rounded, first, 1e-6)) << simd;

    x.select(0, 0).select(0, 40).fill(std::nan(""));
    EXPECT_TRUE(std::isnan(predict().front())) << simd;
    EXPECT_EQ(predict().back(), rounded.back()) << simd;
  }
  if (first.empty()) GTEST_SKIP() << "this processor multiplies no bytes";
}

TEST(Frozen, ParametersRefuseToLearnOrChange) {
  Context context(Device::cpu({.threads = 1}));
  const Linear linear(context, 2, 2);
  const Parameter weight = linear.parameters().front().parameter;
  Adam made_earlier(linear.parameters());
  const Lstm lstm(context, {.input = 2, .hidden = 2});
  EXPECT_REFUSED(lstm.times_u(weight.value()), "not frozen");
  freeze(linear.parameters());
  EXPECT_REFUSED(made_earlier.step(), "frozen");
  EXPECT_REFUSED(weight.adopt(Tensor::zeros(context, {2, 2})), "frozen");
  Tape tape(context);
  EXPECT_REFUSED(linear(tape.constant(weight.value())), "frozen");
}

}  // namespace
}  // namespace reel
