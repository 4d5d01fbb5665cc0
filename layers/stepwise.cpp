// The recurrent layers as the textbook writes them. There is no backward pass here: the loop lays
// one copy of the cell on the tape for each step, and walking that tape in reverse is
// backpropagation through time.

#include <reel/layers/stepwise.h>

#include "recurrent_layer.h"

namespace reel {

Step rnn_step(Var x, const State& previous, const Weights<Var>& weights, Var (*activation)(Var)) {
  const auto& [u, w, b] = weights;
  return {.state = {.h = activation(matmul(x, u) + matmul(previous.h, w) + b)}};
}

Step lstm_step(Var x, const State& previous, const Weights<Var>& weights) {
  const auto& [u, w, b] = weights;
  const Var z = matmul(x, u) + matmul(previous.h, w) + b;  // [batch, 4 * hidden]
  const Index hidden = previous.h.size(-1);
  const auto block = [&](Index k) { return slice(z, -1, k * hidden, (k + 1) * hidden); };

  const Var i = sigmoid(block(0));  // input gate: how much to write
  const Var f = sigmoid(block(1));  // forget gate: how much to keep
  const Var g = tanh(block(2));     // what to write
  const Var o = sigmoid(block(3));  // output gate: how much to show
  const Var c = f * previous.c + i * g;
  const Var h = o * tanh(c);
  return {.state = {h, c}, .gates = {i, f, g, o}};
}

namespace {

Step step_of(Cell cell, Var x, const State& previous, const Weights<Var>& weights) {
  switch (cell) {
    case Cell::rnn_tanh: return rnn_step(x, previous, weights, tanh);
    case Cell::rnn_relu: return rnn_step(x, previous, weights, relu);
    case Cell::lstm: return lstm_step(x, previous, weights);
  }
  throw Error("unknown recurrent cell");
}

/// Runs one direction from the start of `x`, and returns its outputs and its final state.
LayerOutput unroll(const LayerInput& layer, int direction, const Sequence& x,
                   std::span<Step> steps) {
  Tape& tape = x.data.tape();
  const bool has_c = has_memory(layer.cell);
  const Var zeros = tape.constant(Tensor::zeros(tape.context(), layer.state_shape().without(0)));
  const auto start = [&](Var given) {
    return given.defined() ? select(given, 0, direction) : zeros;
  };
  State state{start(layer.initial.h), start(layer.initial.c)};

  const Var inputs = x.padded();  // [steps, batch, input]
  const Tensor lengths = x.layout.lengths().on(tape.context()).unsqueeze(-1);
  const std::span<Var> outputs = tape.array<Var>(x.layout.steps());
  for (Index t = 0; t < x.layout.steps(); ++t) {
    State previous = state;
    if (layer.bptt > 0 && t > 0 && t % layer.bptt == 0) {
      previous = {stop_gradient(previous.h), stop_gradient(previous.c)};
    }
    if (layer.mask.defined())
      previous.h = previous.h * tape.constant(layer.mask.select(0, direction));

    steps[t] = step_of(layer.cell, select(inputs, 0, t), previous, layer.weights[direction]);
    outputs[t] = steps[t].state.h;

    // A sequence that has ended keeps its state.
    const Var going = tape.constant(greater(lengths, static_cast<double>(t)));  // [batch, 1]
    state.h = going * steps[t].state.h + (1 - going) * state.h;
    if (has_c) state.c = going * steps[t].state.c + (1 - going) * state.c;
  }
  // A batch of empty sequences has no outputs to stack.
  const Var padded = outputs.empty() ? unsqueeze(zeros, 0) : stack(outputs);
  return {Sequence::from_padded(padded, x.layout), state};
}

}  // namespace

// The backward direction is the forward one, run on each sequence reversed.
LayerOutput run_stepwise(const LayerInput& layer, std::span<Step> steps) {
  const Index count = layer.x.layout.steps();
  const auto [y, state] = unroll(layer, 0, layer.x, steps.first(count));
  if (layer.weights.size() == 1) return {y, {unsqueeze(state.h, 0), unsqueeze(state.c, 0)}};

  const auto [back_y, back_state] = unroll(layer, 1, layer.x.reversed(), steps.last(count));
  return {y.with(concat({y.data, back_y.reversed().data}, -1)),
          {stack(std::array{state.h, back_state.h}), stack(std::array{state.c, back_state.c})}};
}

}  // namespace reel
