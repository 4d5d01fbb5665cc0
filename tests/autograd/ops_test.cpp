#include <reel/autograd/sequence.h>

#include <array>

#include "support/problem.h"

namespace reel {
namespace {

using Unary = Var (*)(Var);
using Binary = Var (*)(Var, Var);

/// An input that is dense, or else stored with its first and last axes exchanged.
Parameter input(Context& context, const Shape& shape, bool strided) {
  if (!strided || shape.rank() < 2) return random_parameter(context, shape);
  return random_parameter(context, shape.with(0, shape[-1]).with(-1, shape[0]));
}

Var read(Tape& tape, const Parameter& parameter, bool strided) {
  const Var x = tape.use(parameter);
  return strided && x.shape().rank() >= 2 ? transpose(x, 0, -1) : x;
}

/// With `strided`, neither the inputs nor the gradient that reaches the op are contiguous.
void expect_sound_op(const std::function<Var(Var, Var)>& op, const Shape& left,
                     const Shape& right) {
  for (const bool strided : {false, true}) {
    SCOPED_TRACE(fmt::format("{} and {}{}", left.text(), right.text(), strided ? ", strided" : ""));
    expect_sound([&](Context& context) {
      const Parameter a = input(context, left, strided);
      const Parameter b = input(context, right, strided);
      return Problem{{{"a", a}, {"b", b}}, [=](Tape& tape) {
                       const Var y = op(read(tape, a, strided), read(tape, b, strided));
                       return strided && y.shape().rank() >= 2 ? transpose(y, 0, -1) : y;
                     }};
    });
  }
}

void expect_sound_ops(const std::map<std::string, Unary>& ops, const std::vector<Shape>& shapes) {
  for (const auto& row : ops) {
    SCOPED_TRACE(row.first);
    for (const Shape& shape : shapes) {
      expect_sound_op([&](Var x, Var) { return row.second(x); }, shape, {0});
    }
  }
}

Tensor ids_for(Var x, const std::vector<int>& ids) { return ints_of(x.tape().context(), ids); }

TEST(Gradients, OfElementwiseFunctions) {
  expect_sound_ops({{"negate", [](Var x) { return -x; }},
                    {"numbers on the right", [](Var x) { return ((x + 2) * 3 - 4) / 5; }},
                    {"numbers on the left", [](Var x) { return 2 / (9 - 3 * (1 + x)); }},
                    {"exp", exp},
                    {"log", [](Var x) { return log(x + 2); }},
                    {"sqrt", [](Var x) { return sqrt(x + 2); }},
                    {"abs", abs},
                    {"sigmoid", sigmoid},
                    {"tanh", tanh},
                    {"relu", relu},
                    {"softplus", softplus}},
                   {{2, 3}, {}, {0, 2}});
}

TEST(Gradients, OfBroadcastArithmetic) {
  const std::map<std::string, Binary> ops = {{"add", [](Var a, Var b) { return a + b; }},
                                             {"subtract", [](Var a, Var b) { return a - b; }},
                                             {"multiply", [](Var a, Var b) { return a * b; }},
                                             {"divide", [](Var a, Var b) { return a / (b + 2); }},
                                             {"maximum", maximum},
                                             {"minimum", minimum}};
  for (const auto& [name, op] : ops) {
    SCOPED_TRACE(name);
    expect_sound_op(op, {2, 3}, {2, 3});
    expect_sound_op(op, {2, 3}, {3});
    expect_sound_op(op, {2, 1, 3}, {4, 1});
    expect_sound_op(op, {}, {2, 3});
    expect_sound_op(op, {0, 3}, {1, 3});
  }
}

TEST(Gradients, OfProducts) {
  const Binary product = matmul;
  expect_sound_op(product, {2, 3}, {3, 4});
  expect_sound_op(product, {3}, {3, 1});
  expect_sound_op(product, {2, 4, 3}, {3, 2});
  expect_sound_op(product, {2, 3, 1, 2}, {2, 3, 2, 4});
  expect_sound_op(product, {2, 0}, {0, 3});
  const Binary with_bias = [](Var x, Var both) {
    return affine(x, slice(both, 0, 0, 3), select(both, 0, 3));
  };
  for (const Shape& shape : {Shape{3}, Shape{2, 4, 3}, Shape{0, 3}}) {
    expect_sound_op(with_bias, shape, {4, 2});
  }
}

TEST(Gradients, OfReductionsAndIndexing) {
  expect_sound_ops(
      {{"softmax", softmax},
       {"log_softmax", log_softmax},
       {"sum", sum},
       {"mean", mean},
       {"max", max},
       {"sum along", [](Var x) { return sum(x, 1); }},
       {"mean along", [](Var x) { return mean(x, -1); }},
       {"max along", [](Var x) { return max(x, -3); }},
       {"reshape", [](Var x) { return reshape(x, {4, 6}); }},
       {"transpose", [](Var x) { return transpose(x); }},
       {"broadcast_to", [](Var x) { return broadcast_to(unsqueeze(x, -2), {2, 2, 3, 2, 4}); }},
       {"slice", [](Var x) { return slice(x, -1, 1, 3); }},
       {"select", [](Var x) { return select(x, 1, 2); }},
       {"concat", [](Var x) { return concat({x, slice(x, 1, 0, 0), slice(x, 1, 1, 2)}, -2); }},
       {"stack", [](Var x) { return stack(std::array{x, tanh(x)}, -1); }},
       {"gather", [](Var x) { return gather(x, ids_for(x, {1, kNone, 1, 0}).reshape({2, 2})); }},
       {"gather bags",
        [](Var x) {
          return gather(x, {ids_for(x, {1, 0, 1, 0}), ids_for(x, {0, 3, 3, 4}), Combine::mean});
        }}},
      {{2, 3, 4}});
}

// A Var borrows the first gradient that reaches it, so a later one must not be added in place.
TEST(Gradients, OfAVarUsedMoreThanOnce) {
  expect_sound_ops(
      {{"on both sides", [](Var x) { return tanh(x * x) + (x + x); }},
       {"in one product", [](Var x) { return matmul(x, x) + matmul(transpose(x), x); }},
       {"sharing a gradient",
        [](Var x) {
          const Var a = tanh(x);
          const Var b = exp(x);
          const Var early = a * select(b, 0, 1);
          return early + (a + b);
        }},
       {"after a broadcast gradient",
        [](Var x) {
          const Var a = tanh(x);
          const Var rows = gather(a, ids_for(x, {2, 2}));
          return rows * sum(a, 0);
        }}},
      {{3, 3}});
}

TEST(Gradients, OfSequenceOps) {
  using Op = Var (*)(const Sequence&);
  const std::map<std::string, Op> ops = {
      {"padded", [](const Sequence& x) { return x.padded(); }},
      {"last", [](const Sequence& x) { return unsqueeze(x.last(), 0); }},
      {"reversed", [](const Sequence& x) { return x.reversed().padded(); }},
      {"earlier", [](const Sequence& x) { return x.shifted(-1).padded(); }},
      {"later", [](const Sequence& x) { return x.shifted(2).padded(); }}};
  for (const auto& row : ops) {
    SCOPED_TRACE(row.first);
    const auto op = [&](Var padded, Var) {
      const Layout layout(padded.tape().context(), {1, 3, 0, 2});
      const Var y = row.second(Sequence::from_padded(padded, layout));
      return slice(y, 0, 0, std::min<Index>(y.size(0), 3));  // without spare steps
    };
    expect_sound_op(op, {3, 4, 2}, {0});
  }
}

TEST(Ops, MoveWithinEachSequence) {
  on_every_device([](Context& context) {
    using Rows = std::vector<Values>;
    Tape tape(context);
    const Ragged ragged = Ragged::from(context, {{1}, {2, 3, 4}, {}, {5, 6}}, 1);
    const Sequence x{tape.constant(ragged.data), ragged.layout};
    EXPECT_TRUE(holds(x.last().value(), {4, 1}, {1, 4, 0, 6}));
    EXPECT_TRUE(holds(x.padded().value().select(0, 1), {4, 1}, {0, 3, 0, 6}));
    EXPECT_EQ(x.reversed().value().to_vectors(), (Rows{{1}, {4, 3, 2}, {}, {6, 5}}));
    EXPECT_EQ(x.shifted(1).value().to_vectors(), (Rows{{0}, {3, 4, 0}, {}, {6, 0}}));
  });
}

TEST(Ops, SettleTiesAndExtremesAsDocumented) {
  on_every_device([](Context& context) {
    Tape tape(context);
    const auto variable = [&](const Values& values) {
      return tape.variable(tensor_of(context, {std::ssize(values)}, values));
    };
    const Var peaks = variable({2, 1, 2});
    const Var a = variable({1});
    const Var b = variable({1});
    const Var far = variable({-1000, 0, 1000});
    const Var stopped = variable({3});
    EXPECT_TRUE(holds(softplus(far).value(), {3}, {0, std::log(2), 1000}));
    EXPECT_TRUE(holds(log_softmax(far).value(), {3}, {-2000, -1000, 0}));
    tape.backward(max(peaks) + maximum(a, b) + minimum(a, b) + sum(softplus(far)) +
                  stopped * stop_gradient(stopped));
    EXPECT_TRUE(holds(peaks.grad(), {3}, {0.5, 0, 0.5}));
    EXPECT_TRUE(holds(a.grad(), {1}, {2}));
    EXPECT_TRUE(holds(b.grad(), {1}, {0}));
    EXPECT_TRUE(holds(far.grad(), {3}, {0, 0.5, 1}));
    EXPECT_TRUE(holds(stopped.grad(), {1}, {3}));
  });
}

}  // namespace
}  // namespace reel
