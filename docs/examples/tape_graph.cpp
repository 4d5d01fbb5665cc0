// Two steps of an RNN, as the tape holds them.
//
//     example_tape_graph | dot -Tsvg > tape.svg

#include <reel/autograd/graphviz.h>
#include <reel/layers/stepwise.h>

int main() {
  using reel::Tensor;
  reel::Context context(reel::Device::reference(), {.seed = 1});
  reel::Tape tape(context);
  const auto weights = [&](const reel::Shape& shape) {
    return tape.variable(Tensor::uniform(context, shape));
  };
  const reel::Weights<reel::Var> rnn{weights({4, 3}), weights({3, 3}), weights({3})};

  reel::State state{tape.constant(Tensor::zeros(context, {1, 3}))};
  reel::GraphNames names{{{rnn.u, "U"}, {rnn.w, "W"}, {rnn.b, "b"}, {state.h, "s_-1"}}};
  for (int t = 0; t < 2; ++t) {
    const reel::Var x = tape.constant(Tensor::uniform(context, {1, 4}));
    state = rnn_step(x, state, rnn, reel::tanh).state;
    names.vars[x] = fmt::format("x_{}", t);  // labels for the picture
    names.vars[state.h] = fmt::format("s_{}", t);
  }
  tape.backward(sum(state.h));
  fmt::print("{}", to_graphviz(state.h, names));
  return rnn.w.has_grad() ? 0 : 1;
}
