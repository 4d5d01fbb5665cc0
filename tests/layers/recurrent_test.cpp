#include <reel/layers/recurrent.h>
#include <reel/layers/trace.h>

#include <algorithm>

#include "support/problem.h"

namespace reel {
namespace {

using kernels::kCells;

constexpr std::array kForms = {Form::fused, Form::stepwise};

struct Setting {
  const char* name;
  RecurrentOptions options;
  std::vector<int> lengths = {7, 3, 1};
  bool initial_state = true;
};

/// From the weights, the input and the initial state, to the outputs and the final state.
MakeProblem problem_for(Cell cell, const Setting& setting, Form form = Form::fused) {
  return [=](Context& context) {
    const RecurrentOptions& options = setting.options;
    const Recurrent layer = Recurrent(context, cell, options).in_form(form);
    const Index batch = std::ssize(setting.lengths);
    const Index longest = std::ranges::max(setting.lengths);
    const Parameter x = random_parameter(context, {longest, batch, options.input});
    const Index passes = options.layers * Index{options.bidirectional ? 2 : 1};
    const Parameter h_and_c = random_parameter(context, {passes, batch, 2, options.hidden});
    Parameters inputs = layer.parameters();
    inputs.push_back({"x", x});
    inputs.push_back({"initial state", h_and_c});
    return Problem{inputs, [=](Tape& tape) {
                     State initial;
                     if (setting.initial_state) {
                       initial.h = select(tape.use(h_and_c), 2, 0);
                       if (cell == Cell::lstm) initial.c = select(tape.use(h_and_c), 2, 1);
                     }
                     const Layout layout(tape.context(), setting.lengths);
                     const RecurrentResult result =
                         layer.run(Sequence::from_padded(tape.use(x), layout), initial);
                     const Sequence& y = result.output;
                     const State& state = result.state;
                     const Var c = state.c.defined() ? state.c : state.h;
                     return concat({flat(slice(y.padded(), 0, 0, longest)), flat(state.h), flat(c)},
                                   0);
                   }};
  };
}

const std::vector<Setting>& settings() {
  static const std::vector<Setting> all = {
      {"from zeros", {.input = 3, .hidden = 4}, {7, 3, 1}, false},
      {"hidden 1", {.input = 1, .hidden = 1, .layers = 2, .bidirectional = true}},
      {"hidden 33", {.input = 5, .hidden = 33, .layers = 2, .bidirectional = true}},
      {"batch 1", {.input = 3, .hidden = 4, .layers = 3}, {5}},
      {"length 1", {.input = 3, .hidden = 4, .bidirectional = true}, {1, 1}},
      {"some empty",
       {.input = 2, .hidden = 3, .layers = 2, .bidirectional = true},
       {0, 2, 5, 0, 2}},
      {"all empty", {.input = 2, .hidden = 3, .layers = 2, .bidirectional = true}, {0, 0}},
      {"input dropout", {.input = 4, .hidden = 3, .layers = 2, .dropout = 0.3}},
      {"recurrent dropout", {.input = 2, .hidden = 5, .recurrent_dropout = 0.4}},
      {"window 1", {.input = 2, .hidden = 3, .bptt = 1}},
      {"everything",
       {.input = 3,
        .hidden = 5,
        .layers = 2,
        .bidirectional = true,
        .dropout = 0.2,
        .recurrent_dropout = 0.3,
        .bptt = 3},
       {3, 0, 7, 4, 6}},
  };
  return all;
}

void for_each_setting(FunctionRef<Cell, const Setting&> test) {
  for (const Cell cell : kCells) {
    for (const Setting& setting : settings()) {
      SCOPED_TRACE(fmt::format("{}, {}", shape_of(cell).name, setting.name));
      test(cell, setting);
    }
  }
}

Sequence constant(Tape& tape, const std::vector<Values>& sequences) {
  const Ragged x = Ragged::from(tape.context(), sequences, 1);
  return {tape.constant(x.data), x.layout};
}

TEST(Recurrent, GradientsAgreeWithFiniteDifferences) {
  for_each_setting([](Cell cell, Setting setting) {
    setting.options.bptt = 0;  // a truncated gradient is not the function's own
    for (const Form form : kForms) {
      expect_right_gradients(problem_for(cell, setting, form), {.max_elements = 24});
    }
  });
}

TEST(Recurrent, FusedEqualsStepwiseOnEveryDevice) {
  for_each_setting([](Cell cell, const Setting& setting) {
    const Outcome wanted = reference_outcome(problem_for(cell, setting, Form::stepwise));
    for (const Form form : kForms) {
      SCOPED_TRACE(form == Form::fused ? "fused" : "stepwise");
      expect_on_every_device(problem_for(cell, setting, form), wanted);
    }
  });
}

TEST(Recurrent, WideLayersAreSound) {
  const std::vector<std::pair<Cell, Setting>> cases = {
      {Cell::lstm, {"LSTM 512", {.input = 3, .hidden = 512, .bidirectional = true}}},
      {Cell::lstm, {"LSTM 1025", {.input = 3, .hidden = 1025}}},
      {Cell::rnn_tanh,
       {"RNN 512", {.input = 3, .hidden = 512, .layers = 2, .bidirectional = true}}},
      {Cell::gru, {"GRU 512", {.input = 3, .hidden = 512}}},
      {Cell::rnn_relu, {"RNN 1025", {.input = 3, .hidden = 1025}}}};
  for (const auto& [cell, setting] : cases) {
    SCOPED_TRACE(setting.name);
    const MakeProblem make = problem_for(cell, setting);
    expect_right_gradients(make, {.max_elements = 0, .directions = 1});
    Context cpu(Device::cpu({.threads = 2}));
    expect_same(outcome_of(cpu, make(cpu)), reference_outcome(make), 1e-4);
  }
}

TEST(Recurrent, TheFinalCellAloneCarriesAGradient) {
  expect_sound([](Context& context) {
    const Lstm lstm(context, {.input = 1, .hidden = 2});
    return Problem{lstm.parameters(),
                   [=](Tape& tape) { return lstm.run(constant(tape, {{1, -1}, {2}})).state.c; }};
  });
}

TEST(Recurrent, AWindowAsLongAsTheSequenceIsFullBptt) {
  for (const Form form : kForms) {
    const auto with_window = [&](Index bptt) {
      const Setting setting{"", {.input = 2, .hidden = 3, .bidirectional = true, .bptt = bptt}};
      return problem_for(Cell::lstm, setting, form);
    };
    const Outcome full = reference_outcome(with_window(0));
    expect_on_every_device(with_window(7), full);
    expect_on_every_device(with_window(100), full);
    EXPECT_FALSE(near(reference_outcome(with_window(6)).at("x"), full.at("x")));
  }
}

TEST(Recurrent, TruncationEqualsPiecesWithACarriedState) {
  const auto train = [](Cell cell, Index bptt, const std::vector<std::vector<Values>>& pieces,
                        Form form) {
    Context context(Device::reference());
    const Recurrent layer(context, cell,
                          {.input = 1, .hidden = 4, .layers = 2, .bptt = bptt, .form = form});
    CarriedState carried(context, layer, 2);
    for (const auto& piece : pieces) {
      Tape tape(context);
      const RecurrentResult result = layer.run(constant(tape, piece), carried.on(tape));
      carried.keep(result.state);  // before the backward pass, which must not notice
      tape.backward(sum(exp(result.output.data)));
    }
    Tape tape(context);
    Outcome outcome = {{"h", carried.on(tape).h.value().to_vector()}};
    for (const auto& [name, p] : layer.parameters()) outcome[name] = p.grad().to_vector();
    return outcome;
  };
  const std::vector<Values> whole = {{1, -2, 3, 1, 0, -1, 2}, {2, 1, -1, 3}};
  const std::vector<std::vector<Values>> pieces = {
      {{1, -2, 3}, {2, 1, -1}}, {{1, 0, -1}, {3}}, {{2}, {}}};
  for (const Cell cell : kCells) {
    for (const Form form : kForms) {
      expect_same(train(cell, 3, {whole}, form), train(cell, 0, pieces, form), 1e-12);
    }
  }
}

TEST(Recurrent, AnLstmOfZerosHalvesItsCell) {
  on_every_device([](Context& context) {
    const Lstm lstm(context, {.input = 1, .hidden = 1});
    for (const auto& named : lstm.parameters()) named.parameter.value().fill(0);
    for (const Form form : kForms) {
      Tape tape(context);
      const State initial{.c = tape.variable(Tensor::full(context, {1, 3, 1}, 1))};
      const RecurrentResult result =
          lstm.in_form(form).run(constant(tape, {{9}, {9, 9}, {9, 9, 9}}), initial);
      tape.backward(sum(result.state.c));
      EXPECT_TRUE(holds(result.state.c.value(), {1, 3, 1}, {0.5, 0.25, 0.125}));
      EXPECT_TRUE(holds(initial.c.grad(), {1, 3, 1}, {0.5, 0.25, 0.125}));
      if (form == Form::fused) continue;
      for (const Index sequence : {0, 1, 2}) {
        const Signal forget = trace(tape, sequence).front().gates[1];
        EXPECT_TRUE(near(forget.value[0], {0.5}));
        EXPECT_TRUE(near(forget.grad[0], {std::pow(0.5, sequence)}));
      }
    }
  });
}

TEST(Recurrent, TheBackwardDirectionStartsAtEachSequencesOwnEnd) {
  on_every_device([](Context& context) {
    // With every weight 1, h_t = x_t + h_{t-1} + 1.
    const Rnn rnn(context, {.input = 1, .hidden = 1, .bidirectional = true}, Rnn::Activation::relu);
    for (const auto& named : rnn.parameters()) named.parameter.value().fill(1);
    for (const Form form : kForms) {
      Tape tape(context);
      const auto result = rnn.in_form(form).run(constant(tape, {{10, 20}, {0, 0, 0, 0, 0}}));
      EXPECT_EQ(result.output.value().to_vectors().front(), (Values{11, 32, 32, 21}));
      EXPECT_TRUE(holds(result.state.h.value(), {2, 2, 1}, {32, 5, 32, 5}));
    }
  });
}

TEST(Recurrent, RecurrentDropoutKeepsOneMaskASequence) {
  on_every_device([](Context& context) {
    // With U = 0, W = 1 and b = 1, h_t = 1 + mask h_{t-1}: (1, 1, 1) or (1, 3, 7) in training.
    const Rnn rnn(context, {.input = 1, .hidden = 1, .recurrent_dropout = 0.5},
                  Rnn::Activation::relu);
    for (const auto& [name, p] : rnn.parameters()) p.value().fill(name.ends_with(".u") ? 0 : 1);
    for (const Form form : kForms) {
      const auto outputs = [&](Mode mode) {
        Tape tape(context, mode);
        return rnn.in_form(form)(constant(tape, std::vector(100, Values(3)))).value().to_vectors();
      };
      const std::vector<Values> trained = outputs(Mode::train);
      const auto kept = std::ranges::count(trained, Values{1, 3, 7});
      EXPECT_EQ(kept + std::ranges::count(trained, Values{1, 1, 1}), 100);
      EXPECT_NEAR(static_cast<double>(kept), 50, 20);
      EXPECT_NE(outputs(Mode::train), trained);
      EXPECT_EQ(outputs(Mode::predict), std::vector(100, Values{1, 2, 3}));
    }
  });
}

TEST(Recurrent, ANanReachesTheOutputAndFailsTheComparison) {
  on_every_device([](Context& context) {
    for (const Cell cell : kCells) {
      const Recurrent layer(context, cell, {.input = 1, .hidden = 2});
      Tape tape(context);
      const auto y = layer(constant(tape, {{1, std::nan("")}, {1, 2}})).value().to_vectors();
      EXPECT_FALSE(near(y[0], y[0]));
      EXPECT_TRUE(near(y[1], y[1]));
    }
  });
}

TEST(Recurrent, NamesMistakesInOneLine) {
  Context context(Device::reference());
  Tape tape(context);
  const Sequence x = constant(tape, {{1, 2}, {3}});
  const Var state = tape.constant(Tensor::zeros(context, {1, 2, 4}));
  EXPECT_REFUSED(Lstm(context, {.input = 2, .hidden = 4})(x), "of 2, but was given rows [3, 1]");
  EXPECT_REFUSED(Lstm(context, {.input = 1, .hidden = 3}).run(x, {.h = state}),
                 "[1, 2, 4], but must be [1, 2, 3]");
  EXPECT_REFUSED(Rnn(context, {.input = 1, .hidden = 4}).run(x, {.c = state}), "only an LSTM");
  EXPECT_REFUSED(Gru(context, {.input = 1, .hidden = 4}).run(x, {.c = state}), "only an LSTM");
  EXPECT_REFUSED(Lstm(context, {.input = 1}), "must be positive");
  EXPECT_REFUSED(Lstm(context, {.input = 1, .hidden = 1, .layers = 0}), "not 0");
  EXPECT_REFUSED(Lstm(context, {.input = 1, .hidden = 1, .bptt = -1}), "not -1");
}

}  // namespace
}  // namespace reel
