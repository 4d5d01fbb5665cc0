// The backends share this code, so comparing one with another says nothing about it.

#include <reel/kernels/cases/batch.h>

#include <cmath>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

using testing::ElementsAre;

TEST(Copy, ConvertsTransposesBroadcastsAndFills) {
  on_every_device([](Workspace& work) {
    const auto copied = [&](DType to, DType from, const Operand& a, const Dims& out_strides) {
      void* out = work.array(to, Values(6, 9));
      work.backend().copy({{2, {2, 3}, out, out_strides, a}, to, from});
      return work.read(out);
    };
    const DType real = work.real();
    const Real* x = work.reals({1.5, -2.75, 3, 4, 5, 6});
    EXPECT_THAT(copied(real, real, {x, {1, 2}}, {3, 1}), ElementsAre(1.5, 3, 5, -2.75, 4, 6));
    EXPECT_THAT(copied(real, real, {x, {3, 1}}, {1, 2}), ElementsAre(1.5, 4, -2.75, 5, 3, 6));
    EXPECT_THAT(copied(DType::i32, real, {x, {0, 1}}, {3, 1}), ElementsAre(1, -2, 3, 1, -2, 3));
    EXPECT_THAT(copied(real, DType::i32, {work.ints({7, -8}), {1, 0}}, {3, 1}),
                ElementsAre(7, 7, 7, -8, -8, -8));
    EXPECT_THAT(copied(real, real, {.constant = 0.25}, {3, 1}), testing::Each(0.25));
  });
}

TEST(Copy, WalksEveryAxis) {
  Workspace work(Device::reference());
  const Real* x = work.reals({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  Real* out = work.blank(12);
  work.backend().copy(
      {{4, {2, 3, 1, 2}, out, {6, 2, 2, 1}, {x, {1, 2, 0, 6}}}, DType::f64, DType::f64});
  EXPECT_THAT(work.read(out), ElementsAre(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11));
}

TEST(Map, BinaryOpsHaveTheirMeanings) {
  on_every_device([](Workspace& work) {
    const auto mapped = [&](MapOp op) {
      Real* out = work.blank(5);
      const Operand a{work.reals({1, 6, 2, kNaN, 1}), {1}};
      const Operand b{work.reals({4, 3, 2, 1, kNaN}), {1}};
      work.backend().map({op, {1, {5}, out, {1}, a, b}});
      return work.read(out);
    };
    const auto nan = testing::IsNan();
    EXPECT_THAT(mapped(MapOp::add), ElementsAre(5, 9, 4, nan, nan));
    EXPECT_THAT(mapped(MapOp::subtract), ElementsAre(-3, 3, 0, nan, nan));
    EXPECT_THAT(mapped(MapOp::multiply), ElementsAre(4, 18, 4, nan, nan));
    EXPECT_THAT(mapped(MapOp::divide), ElementsAre(0.25, 2, 1, nan, nan));
    EXPECT_THAT(mapped(MapOp::maximum), ElementsAre(4, 6, 2, nan, nan));
    EXPECT_THAT(mapped(MapOp::minimum), ElementsAre(1, 3, 2, nan, nan));
    EXPECT_THAT(mapped(MapOp::equal), ElementsAre(0, 0, 1, 0, 0));
    EXPECT_THAT(mapped(MapOp::greater), ElementsAre(0, 1, 0, 0, 0));
  });
}

TEST(Gather, CombinesBags) {
  on_every_device([](Workspace& work) {
    const auto gathered = [&](Combine combine) {
      const Bags bags{3, 3, 1, 5, work.ints({0, 2, 2, kNone, 1}), work.ints({0, 4, 4, 5}), combine};
      Real* out = work.blank(3);
      work.backend().gather({bags, work.reals({2, 7, 3}), out});
      return work.read(out);
    };
    EXPECT_THAT(gathered(Combine::sum), ElementsAre(8, 0, 7));
    EXPECT_THAT(gathered(Combine::mean), ElementsAre(2, 0, 7));
    EXPECT_THAT(gathered(Combine::root), ElementsAre(4, 0, 7));
  });
}

TEST(RowMap, FollowsThePacking) {
  // Rows 0 to 5 hold sequences 1 2 0 | 1 2 | 1. One row and one step are spare.
  Workspace work(Device::reference());
  const Packing packing = Batch{"", {1, 3, 2, 0}, 1, 1}.pack(work);
  const auto mapped = [&](RowMap map, Index count, Index shift = 0) {
    int* out = work.int_output("out", count);
    work.backend().row_map({map, packing, out, shift});
    return work.read(out);
  };
  EXPECT_EQ(mapped(RowMap::padded, 16),
            Values({2, 0, 1, -1, -1, 3, 4, -1, -1, 5, -1, -1, -1, -1, -1, -1}));
  EXPECT_EQ(mapped(RowMap::unpadded, 7), Values({1, 2, 0, 5, 6, 9, -1}));
  EXPECT_EQ(mapped(RowMap::last, 4), Values({2, 5, 4, -1}));
  EXPECT_EQ(mapped(RowMap::reversed, 7), Values({5, 4, 2, 3, 1, 0, -1}));
  EXPECT_EQ(mapped(RowMap::shifted, 7, 1), Values({3, 4, -1, 5, -1, -1, -1}));
  EXPECT_EQ(mapped(RowMap::shifted, 7, -2), Values({-1, -1, -1, -1, -1, 0, -1}));
}

/// A layer with one input and one unit, whose directions share their weights.
RecurrentArgs one_unit(Workspace& work, Cell cell, const Batch& batch, const Values& x,
                       const std::array<Values, 3>& u_w_b, int directions = 1) {
  const RecurrentWeights<const Real*> weights{work.reals(u_w_b[0]), work.reals(u_w_b[1]),
                                              work.reals(u_w_b[2])};
  RecurrentArgs args{cell, batch.pack(work), 1, 1, directions, {weights, weights}, work.reals(x)};
  args.y = work.blank(batch.rows() * directions);
  args.saved = work.blank(work.backend().recurrent_saved_size(args));
  return args;
}

Values forward(Workspace& work, const RecurrentArgs& args) {
  work.backend().recurrent_forward(args);
  return work.read(args.y);
}

TEST(Cells, FollowTheirFormulas) {
  on_every_device([](Workspace& work) {
    const std::array<Values, 3> weights = {{{0.5}, {-2}, {0.25}}};
    const double first = std::tanh(0.75);
    EXPECT_THAT(forward(work, one_unit(work, Cell::rnn_tanh, {"", {2}}, {1, 3}, weights)),
                near({first, std::tanh(1.75 - 2 * first)}));
    EXPECT_THAT(forward(work, one_unit(work, Cell::rnn_relu, {"", {3}}, {1, 3, -1}, weights)),
                near({0.75, 0.25, 0}));

    // The gates are i, f, g, o. With x = 1 and h = 0.5 their inputs are 1.5, -0.5, 0.75 and 2.
    RecurrentArgs lstm = one_unit(work, Cell::lstm, {"", {1}}, {1},
                                  {{{1, -1, 0.5, 0}, {1, 2, 0, 2}, {0, -0.5, 0.25, 1}}});
    lstm.initial = {work.reals({0.5}), work.reals({-2})};
    const auto sigmoid = [](double z) { return 1 / (1 + std::exp(-z)); };
    const double c = sigmoid(-0.5) * -2 + sigmoid(1.5) * std::tanh(0.75);
    EXPECT_THAT(forward(work, lstm), near({sigmoid(2) * std::tanh(c)}));
  });
}

TEST(Cells, AnLstmWithZeroWeightsHalvesItsCell) {
  on_every_device([](Workspace& work) {
    const Values zeros(4);
    RecurrentArgs args =
        one_unit(work, Cell::lstm, {"", {1, 2, 3}}, Values(6, 1), {zeros, zeros, zeros});
    args.initial.c = work.reals({1, 1, 1});
    args.final.c = work.blank(3);
    forward(work, args);
    EXPECT_THAT(work.read(args.final.c), ElementsAre(0.5, 0.25, 0.125));
  });
}

// With ReLU and unit weights, h is a running sum of x.

TEST(Recurrent, ReadsBackFromEachSequencesOwnEnd) {
  on_every_device([](Workspace& work) {
    const Values x = {1, 10, 2, 20, 4};  // 1 2 4, and 10 20
    EXPECT_EQ(forward(work, one_unit(work, Cell::rnn_relu, {"", {3, 2}}, x, {{{1}, {1}, {0}}}, 2)),
              Values({1, 7, 10, 30, 3, 6, 30, 20, 7, 4}));
  });
}

TEST(Recurrent, AppliesOneMaskASequenceAtEveryStep) {
  on_every_device([](Workspace& work) {
    RecurrentArgs args =
        one_unit(work, Cell::rnn_relu, {"", {3, 3}}, Values(6, 1), {{{1}, {1}, {0}}});
    args.mask = work.reals({0, 2});
    EXPECT_EQ(forward(work, args), Values({1, 1, 1, 3, 1, 7}));
  });
}

TEST(Recurrent, StopsGradientsAtEachWindow) {
  on_every_device([](Workspace& work) {
    const auto input_grads = [&](Index window) {
      const RecurrentArgs args =
          one_unit(work, Cell::rnn_relu, {"", {5}}, Values(5, 1), {{{1}, {1}, {0}}});
      RecurrentGrads grads{.window = window, .y = work.reals(Values(5, 1)), .x = work.blank(5)};
      grads.weights[0] = {work.reals({0}), work.reals({0}), work.reals({0})};
      forward(work, args);
      work.backend().recurrent_backward(args, grads);
      return work.read(grads.x);
    };
    EXPECT_EQ(input_grads(0), Values({5, 4, 3, 2, 1}));
    EXPECT_EQ(input_grads(2), Values({2, 1, 2, 1, 1}));
    EXPECT_EQ(input_grads(9), input_grads(0));
  });
}

/// A weight of 1 after a gradient of 2 and then one of -1, at a learning rate of 0.1.
Values after_two_updates(Workspace& work, UpdateArgs args) {
  const std::array parameters = {
      Trainable{1, 1, work.reals({1}), work.blank(1), work.reals({0}), work.reals({0})}};
  int* step = work.ints({0});
  args.parameters = parameters;
  args.learning_rate = work.reals({0.1});
  args.step = step;
  Real* norm = work.blank(1);
  if (args.max_norm > 0) args.grad_norm = norm;
  for (const double grad : {2, -1}) {
    work.write(parameters[0].grad, {grad});
    work.backend().increment(step);
    work.backend().grad_norm({parameters, norm});
    work.backend().update(args);
    EXPECT_THAT(work.read(parameters[0].grad), ElementsAre(0));
  }
  return work.read(parameters[0].value);
}

TEST(Update, RulesFollowTheirFormulas) {
  on_every_device([](Workspace& work) {
    EXPECT_THAT(after_two_updates(work, {.rule = UpdateRule::sgd, .momentum_decay = 0.9}),
                near({1 - 0.1 * 2 - 0.1 * (0.9 * 2 - 1)}));
    EXPECT_THAT(after_two_updates(work, {.rule = UpdateRule::sgd, .weight_decay = 0.5}),
                near({(0.95 - 0.1 * 2) * 0.95 + 0.1}));
    EXPECT_THAT(after_two_updates(work, {.rule = UpdateRule::sgd, .max_norm = 1.5}),
                near({1 - 0.1 * 1.5 + 0.1}));
    EXPECT_THAT(after_two_updates(
                    work, {.rule = UpdateRule::rmsprop, .variance_decay = 0.9, .epsilon = 0.01}),
                near({1 - 0.1 * 2 / (std::sqrt(0.4) + 0.01) + 0.1 / (std::sqrt(0.46) + 0.01)}));
    const double momentum = (0.9 * 0.2 - 0.1) / (1 - 0.9 * 0.9);
    const double variance = (0.99 * 0.04 + 0.01) / (1 - 0.99 * 0.99);
    EXPECT_THAT(after_two_updates(work, {.rule = UpdateRule::adam,
                                         .momentum_decay = 0.9,
                                         .variance_decay = 0.99,
                                         .epsilon = 0.01}),
                near({1 - 0.1 * 2 / 2.01 - 0.1 * momentum / (std::sqrt(variance) + 0.01)}));
  });
}

}  // namespace
}  // namespace reel::kernels::cases
