// Replays the cases that record_pytorch.py wrote to pytorch.json, under the same names.

#include <reel/layers/crf.h>
#include <reel/layers/embedding.h>
#include <reel/layers/losses.h>
#include <reel/layers/mlp.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/pooling.h>
#include <reel/layers/recurrent.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/paths.h"
#include "support/problem.h"

namespace reel {
namespace {

/// One recorded case on one device.
class Recording {
 public:
  Recording(Context& context, const std::string& name) : context_(context) {
    static const auto cases =
        nlohmann::json::parse(std::ifstream(source_path("tests/layers/pytorch.json")));
    cases.at(name).at("inputs").get_to(values_);
    cases.at(name).at("outcome").get_to(wanted_);
  }

  Context& context() const { return context_; }
  const Parameters& inputs() const { return inputs_; }
  const Outcome& wanted() const { return wanted_; }

  Parameter input(const std::string& name, const Shape& shape) {
    inputs_.push_back({name, Parameter(Tensor::from(context_, shape, values_.at(name)))});
    return inputs_.back().parameter;
  }

  /// Gives a layer's parameters their recorded values.
  void load(const Parameters& parameters) {
    for (const auto& [name, parameter] : parameters) {
      parameter.value().assign(Tensor::from(context_, parameter.value().shape(), values_.at(name)));
      inputs_.push_back({name, parameter});
    }
  }

  void expect(const std::function<Var(Tape&)>& function) {
    expect_same(outcome_of(context_, {inputs_, function}), wanted_, tolerance_of(context_));
  }

 private:
  Context& context_;
  Outcome values_, wanted_;
  Parameters inputs_;
};

void replay(const std::string& name, FunctionRef<Recording&> test) {
  SCOPED_TRACE(name);
  on_every_device([&](Context& context) {
    Recording recording(context, name);
    test(recording);
  });
}

Sequence sequences_of(Var padded) {
  return Sequence::from_padded(padded, Layout(padded.tape().context(), {2, 4, 1}));
}

TEST(PyTorch, LinearMlpAndEmbedding) {
  replay("linear", [](Recording& r) {
    const Linear linear(r.context(), 3, 2);
    r.load(linear.parameters());
    const Parameter x = r.input("x", {2, 2, 3});
    r.expect([&](Tape& tape) { return linear(tape.use(x)); });
  });
  replay("mlp", [](Recording& r) {
    const Mlp mlp(r.context(), {.input = 2, .hidden = {4}, .output = 2});
    r.load(mlp.parameters());
    const Parameter x = r.input("x", {3, 2});
    r.expect([&](Tape& tape) { return mlp(tape.use(x)); });
  });
  replay("embedding", [](Recording& r) {
    const Embedding embed(r.context(), 4, 2, {.combine = Combine::sum});
    r.load(embed.parameters());
    const Tensor ids = ints_of(r.context(), {3, 0, 3, 1});
    const RaggedBags bags = RaggedBags::from(r.context(), {{{3, 0, 3}}, {{}}, {{1}}});
    const Lookup means{ids, ints_of(r.context(), {0, 3, 3, 4}), Combine::mean};
    r.expect([&](Tape& tape) {
      const Var table = tape.use(r.inputs().front().parameter);
      return concat({embed(tape, ids), embed(tape, bags).last(), gather(table, means)}, 0);
    });
  });
}

void replay_recurrent(const std::string& name, Cell cell, int layers, int directions) {
  replay(name, [&](Recording& r) {
    const Recurrent layer(
        r.context(), cell,
        {.input = 3, .hidden = 2, .layers = layers, .bidirectional = directions == 2});
    r.load(layer.parameters());
    const Parameter x = r.input("x", {4, 3, 3});
    const Parameter h = r.input("h", {Index{layers} * directions, 3, 2});
    const Parameter c = cell == Cell::lstm ? r.input("c", h.value().shape()) : h;
    for (const Form form : {Form::fused, Form::stepwise}) {
      r.expect([&](Tape& tape) {
        const State initial{tape.use(h), cell == Cell::lstm ? tape.use(c) : Var()};
        const auto result = layer.in_form(form).run(sequences_of(tape.use(x)), initial);
        const Sequence& y = result.output;
        const State& state = result.state;
        const Var y_and_h = concat({flat(slice(y.padded(), 0, 0, 4)), flat(state.h)}, 0);
        return cell == Cell::lstm ? concat({y_and_h, flat(state.c)}, 0) : y_and_h;
      });
    }
  });
}

TEST(PyTorch, RecurrentLayers) {
  replay_recurrent("rnn_tanh", Cell::rnn_tanh, 1, 1);
  replay_recurrent("rnn_relu", Cell::rnn_relu, 1, 2);
  replay_recurrent("lstm", Cell::lstm, 2, 2);
  replay_recurrent("gru", Cell::gru, 2, 2);
}

TEST(PyTorch, PoolingAndLosses) {
  replay("pooling", [](Recording& r) {
    const Parameter padded = r.input("x", {4, 3, 2});
    r.expect([&](Tape& tape) {
      const Sequence x = sequences_of(tape.use(padded));
      return concat({max_pool(x), mean_pool(x), sum_pool(x)}, 0);
    });
  });
  replay("cross_entropy", [](Recording& r) {
    const Parameter x = r.input("scores", {4, 3});
    const Tensor labels = ints_of(r.context(), {2, kNone, 0, 1});
    r.expect([&](Tape& tape) {
      const Var scores = tape.use(x) * 3;
      return concat({flat(cross_entropy(scores, labels, {.smoothing = 0.1})),
                     cross_entropy(scores, labels, {.reduction = Reduction::none})},
                    0);
    });
  });
  replay("binary_cross_entropy", [](Recording& r) {
    const Parameter x = r.input("scores", {4});
    const Tensor targets = tensor_of(r.context(), {4}, {0, 1, 0.25, 1});
    r.expect([&](Tape& tape) { return binary_cross_entropy(tape.use(x) * 3, targets); });
  });
  replay("crf", [](Recording& r) {
    const Crf crf(r.context(), 3);
    r.load(crf.parameters());
    const Parameter x = r.input("x", {4, 3, 3});
    const Ragged labels = Ragged::from(r.context(), {{1, 2}, {0, 2, 2, 1}, {1}});
    r.expect([&](Tape& tape) { return crf.loss(sequences_of(tape.use(x)), labels.data); });
  });
}

TEST(PyTorch, GeneralOps) {
  replay("expression", [](Recording& r) {
    const Parameter first = r.input("a", {2, 3});
    const Parameter second = r.input("b", {3});
    r.expect([&](Tape& tape) {
      const Var a = tape.use(first);
      const Var b = tape.use(second);
      const Var c = matmul(softmax(a * b), transpose(concat({a, unsqueeze(b, 0)}, 0)));
      const Var d = sigmoid(maximum(c, b)) / sqrt(abs(c) + 1) - exp(minimum(a, b));
      const Var e = stack(std::array{log_softmax(d), log(softplus(d))}, 1);
      return max(slice(e, 2, 1, 3), 0) + sum(mean(tanh(e), -1), 0) - mean(relu(select(a, 0, 1)));
    });
  });
}

void replay_steps(const std::string& name, Optimizer::Rule rule, const OptimizerOptions& options) {
  replay(name, [&](Recording& r) {
    const Parameter a = r.input("a", {2, 3});
    const Parameter b = r.input("b", {3});
    Optimizer optimizer(rule, r.inputs(), options);
    for (int step = 0; step < 5; ++step) {
      Tape tape(r.context());
      tape.backward(sum(exp(tape.use(a) * tape.use(b) + tape.use(a))));
      optimizer.step();
    }
    Tape tape(r.context(), Mode::predict);
    const Var both = concat({flat(tape.use(a)), tape.use(b)}, 0);
    // PyTorch adds 1e-6 to the norm that it clips by.
    const double tolerance = tolerance_of(r.context()) + (options.clip_norm > 0 ? 1e-7 : 0);
    EXPECT_TRUE(near(both.value().to_vector(), r.wanted().at("output"), tolerance));
  });
}

TEST(PyTorch, Optimisers) {
  using Rule = Optimizer::Rule;
  replay_steps("sgd", Rule::sgd, {.learning_rate = 0.05});
  replay_steps("rmsprop", Rule::rmsprop, {.learning_rate = 0.01});
  replay_steps("adamw", Rule::adam, {.learning_rate = 0.1, .weight_decay = 0.1, .clip_norm = 1});
}

}  // namespace
}  // namespace reel
