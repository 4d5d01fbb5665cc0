#include <reel/layers/recurrent.h>
#include <reel/layers/trace.h>

#include <algorithm>

#include "support/problem.h"

namespace reel {
namespace {

Values flat(const Grid& grid) {
  Values all;
  for (const Values& row : grid) all.insert(all.end(), row.begin(), row.end());
  return all;
}

Sequence constant(Tape& tape, const std::vector<Values>& sequences) {
  const Ragged x = Ragged::from(tape.context(), sequences, 1);
  return {tape.constant(x.data), x.layout};
}

TEST(Trace, TheTermsOfEveryPassSumToTheFusedGradient) {
  on_every_device([](Context& context) {
    for (const Cell cell : kernels::kCells) {
      SCOPED_TRACE(shape_of(cell).name);
      const Recurrent layer(context, cell,
                            {.input = 1, .hidden = 3, .layers = 2, .bidirectional = true});
      const auto run = [&](Tape& tape) {
        tape.backward(sum(exp(layer(constant(tape, {{1, -2, 3, 0.5}})).last())));
      };
      std::vector<Trace> passes;
      {
        Tape tape(context, Mode::trace);
        run(tape);
        passes = trace(tape);
      }
      // Had tracing added to the parameters' gradients, they would now be doubled.
      Tape tape(context);
      run(tape);
      ASSERT_EQ(passes.size(), 4);
      for (int i = 0; i < 4; ++i) {
        EXPECT_EQ(passes[i].layer, i / 2);
        EXPECT_EQ(passes[i].backward, i % 2 == 1);
        const Values wanted = layer.parameters()[3 * i + 1].parameter.grad().to_vector();
        Values total(wanted.size());
        for (Index k = 0; k < 4; ++k) {
          std::ranges::transform(total, flat(passes[i].w_term(k)), total.begin(), std::plus());
        }
        EXPECT_TRUE(near(total, wanted, tolerance_of(context)));
        EXPECT_TRUE(near(flat(passes[i].w_grad), wanted, tolerance_of(context)));
      }
    }
  });
}

TEST(Trace, StepsStandInTheSequencesOwnOrder) {
  on_every_device([](Context& context) {
    // With every weight 1, h_t = x_t + h_{t-1} + 1.
    const Rnn rnn(context, {.input = 1, .hidden = 1, .bidirectional = true}, Rnn::Activation::relu);
    for (const auto& named : rnn.parameters()) named.parameter.value().fill(1);
    Tape tape(context, Mode::trace);
    tape.backward(sum(rnn.run(constant(tape, {{0, 0, 0}, {10, 20}})).state.h));
    const std::vector<Trace> passes = trace(tape, 1);
    EXPECT_EQ(passes[0].h.value, (Grid{{11}, {32}}));
    EXPECT_EQ(passes[1].h.value, (Grid{{32}, {21}}));
    EXPECT_EQ(passes[1].h.grad, (Grid{{1}, {1}}));
    EXPECT_EQ(passes[0].w_term(1), (Grid{{11}}));
    EXPECT_EQ(passes[1].w_term(0), (Grid{{21}}));
    EXPECT_TRUE(passes[0].gates.empty() && passes[0].c.value.empty());
  });
}

TEST(Trace, AnLstmsSignalsObeyItsEquations) {
  Context context(Device::reference());
  const Lstm lstm(context, {.input = 1, .hidden = 1, .memory_span = 20});
  Tape tape(context, Mode::trace);
  lstm(constant(tape, {{1, -2}}));
  const Trace pass = trace(tape).front();
  const auto gate = [&](int g, const char* name) {
    EXPECT_EQ(pass.gates[g].name, name);
    return pass.gates[g].value[1][0];
  };
  const double c = gate(1, "forget") * pass.c.value[0][0] + gate(0, "input") * gate(2, "candidate");
  EXPECT_TRUE(near(pass.c.value[1], {c}, 1e-12));
  EXPECT_TRUE(near(pass.h.value[1], {gate(3, "output") * std::tanh(c)}, 1e-12));
  EXPECT_TRUE(
      holds(sigmoid(lstm.parameters()[2].parameter.value().slice(0, 0, 2)), {2}, {0.05, 0.95}));
}

TEST(Trace, NamesMistakes) {
  Context context(Device::reference());
  const Gru gru(context, {.input = 1, .hidden = 2});
  Tape tape(context);
  gru(constant(tape, {{1}}));
  EXPECT_REFUSED(trace(tape), "Mode::trace");
  gru.in_form(Form::stepwise)(constant(tape, {{1}}));
  EXPECT_REFUSED(trace(tape, 1), "sequence 1 of a batch of 1");
  EXPECT_REFUSED(trace(tape).front().w_term(1), "no step 1");
}

}  // namespace
}  // namespace reel
