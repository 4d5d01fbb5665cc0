#include <reel/autograd/sequence.h>

#include <memory>
#include <numeric>

#include "support/problem.h"

namespace reel {
namespace {

/// An op over Tensor functions. Its gradient is right if `slope` is 2.
Var square(Var x, double slope = 2) {
  return x.tape().record("square", x.value() * x.value(), {x},
                         [=](const Tensor& grad) { x.add_grad(grad * slope * x.value()); });
}

/// An op over host vectors.
Var running_sum(Var x) {
  Values sums = x.value().to_vector();
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const Tensor y = Tensor::from(x.tape().context(), x.shape(), sums);
  return x.tape().record("running_sum", y, {x}, [=](const Tensor& grad) {
    Values later = grad.to_vector();
    std::partial_sum(later.rbegin(), later.rend(), later.rbegin());
    x.add_grad(Tensor::from(grad.context(), x.shape(), later));
  });
}

class Tapes : public testing::Test {
 protected:
  Context context{Device::reference()};
  Tensor value = tensor_of(context, {2}, {1, 2});
  Parameter weight{value};
};

TEST_F(Tapes, AddToAParametersGradientUntilItIsCleared) {
  for (const double passes : {1, 2}) {
    Tape tape(context);
    const Var constant = tape.constant(value);
    const Var variable = tape.variable(value);
    const Var unused = tape.variable(value);
    tape.backward(sum(tape.use(weight) * variable * constant + tape.use(weight)));
    EXPECT_TRUE(holds(weight.grad(), {2}, {2 * passes, 5 * passes}));
    EXPECT_TRUE(holds(variable.grad(), {2}, {1, 4}));
    EXPECT_FALSE(constant.has_grad());
    EXPECT_TRUE(holds(unused.grad(), {2}, {0, 0}));
  }
  weight.clear_grad();
  EXPECT_TRUE(holds(weight.grad(), {2}, {0, 0}));
}

TEST_F(Tapes, EndTheirVarsAndTensorsUnlessDetached) {
  Var var;
  Tensor borrowed;
  Tensor kept;
  {
    Tape tape(context);
    var = square(tape.use(weight));
    borrowed = var.value();
    kept = var.detach();
  }
  Tape next(context);
  const Var fresh = next.variable(value) * 7;
  EXPECT_REFUSED(var.value(), "after its tape ended");
  EXPECT_REFUSED(fresh + var, "after its tape ended");
  EXPECT_REFUSED(next.backward(var), "after its tape ended");
  EXPECT_REFUSED(borrowed.to_vector(), "after its tape or scope ended");
  EXPECT_TRUE(holds(kept, {2}, {1, 4}));
}

TEST_F(Tapes, KeepBackwardFunctionsOnlyWhileTheyMayRun) {
  const auto captured = std::make_shared<int>();
  for (const Mode mode : {Mode::train, Mode::inspect, Mode::predict}) {
    EXPECT_EQ(captured.use_count(), 1);
    Tape tape(context, mode);
    const Var x = tape.use(weight) + tape.variable(value);
    const Var y = tape.record("same", x.value(), {x}, [captured](const Tensor&) {});
    EXPECT_TRUE(holds(y.value(), {2}, {2, 4}));
    EXPECT_EQ(y.needs_grad(), mode != Mode::predict);
    EXPECT_EQ(tape.use(weight).has_grad(), mode != Mode::predict);
    EXPECT_EQ(captured.use_count(), mode == Mode::predict ? 1 : 2);
    if (mode == Mode::predict) {
      EXPECT_REFUSED(tape.backward(sum(y)), "keeps no gradients");
    }
  }
}

TEST_F(Tapes, GoBackwardThroughALongChainWithoutRecursion) {
  Tape tape(context);
  Var x = tape.use(weight);
  for (int i = 0; i < 50'000; ++i) x = reshape(x, {2});
  tape.backward(sum(x));
  EXPECT_TRUE(holds(weight.grad(), {2}, {1, 1}));
}

TEST_F(Tapes, NameMistakesInOneLine) {
  Tape tape(context);
  const Var x = tape.use(weight);
  const Var grid = tape.constant(Tensor::zeros(context, {2, 3}));
  const Layout layout(context, {2, 1});
  EXPECT_REFUSED(x + grid, "[2] and [2, 3]");
  EXPECT_REFUSED(concat({grid, transpose(grid)}, 0), "[3, 2], but must be [3, 3]");
  EXPECT_REFUSED(Sequence::from_padded(grid, layout), "[2, 3], but must be [steps, 2, width]");
  EXPECT_REFUSED((Sequence{grid, layout}.last()), "[2, 3], but its sequences have 3 rows");
  EXPECT_REFUSED(x + Var(), "undefined");
  EXPECT_REFUSED(Parameter(ints_of(context, {1})), "i32");
  {
    Tape inner(context);
    EXPECT_REFUSED(inner.constant(value) + x, "different tapes");
    EXPECT_REFUSED(tanh(x), "a later tape or scope is open");
  }
  EXPECT_REFUSED(tape.backward(x), "one element, not [2]");
  EXPECT_REFUSED(tape.backward(x, grid.value()), "[2, 3], but must be [2]");
  tape.backward(sum(x));
  EXPECT_REFUSED(tape.backward(sum(x)), "only once");
}

TEST_F(Tapes, MarkTheRowsThatHaveAGradient) {
  const Parameter table(Tensor::uniform(context, {3, 2}), Parameter::Updates::by_rows);
  for (const bool tied : {true, false}) {
    table.clear_grad();
    Tape tape(context);
    const Var rows = gather(tape.use(table), ints_of(context, {1}));
    tape.backward(sum(tied ? matmul(rows, transpose(tape.use(table))) : rows));
    EXPECT_TRUE(holds(table.touched(), {3}, tied ? Values{1, 1, 1} : Values{0, 1, 0}));
  }
}

TEST(UserOps, WorkOverTensorsAndOverHostVectors) {
  expect_sound([](Context& context) {
    const Parameter x = random_parameter(context, {2, 3});
    return Problem{{{"x", x}},
                   [=](Tape& tape) { return square(running_sum(transpose(square(tape.use(x))))); }};
  });
}

TEST(GradientCheck, CatchesAWrongGradientAndANan) {
  Context context(Device::reference());
  for (const Index size : {3, 5000}) {  // by elements, and along random directions
    SCOPED_TRACE(size);
    const Parameter fine = random_parameter(context, {2});
    const Parameter x = random_parameter(context, {size});
    const Values before = x.value().to_vector();
    const auto check = [&](double slope, double offset = 0) {
      return check_gradients(context, {{"x", x}, {"fine", fine}}, [&](Tape& tape) {
        return concat({square(tape.use(x), slope) + offset, square(tape.use(fine))}, 0);
      });
    };
    EXPECT_TRUE(check(2).passed);
    for (const GradientCheck& wrong : {check(2.002), check(NAN), check(2, NAN), check(INFINITY)}) {
      EXPECT_FALSE(wrong.passed);
      EXPECT_TRUE(wrong.report.starts_with("x, ")) << wrong.report;
    }
    EXPECT_EQ(x.value().to_vector(), before);
    EXPECT_TRUE(holds(x.grad(), {size}, Values(size)));
  }
}

TEST(GradientCheck, RestoresTheInputWhenTheFunctionThrows) {
  Context context(Device::reference());
  const Parameter x(Tensor::zeros(context, {}));
  const auto only_at_zero = [&](Tape& tape) {
    if (x.value().item() != 0) throw Error("out of range");
    return tape.use(x);
  };
  EXPECT_REFUSED(check_gradients(context, {{"x", x}}, only_at_zero), "out of range");
  EXPECT_EQ(x.value().item(), 0);

  Context cpu(Device::cpu({.threads = 1}));
  EXPECT_REFUSED(check_gradients(cpu, {{"x", x}}, only_at_zero), "needs f64");
}

}  // namespace
}  // namespace reel
