// The stepwise form. There is no backward pass here: the loop lays one copy of the cell on the tape
// for each step, and walking that tape in reverse is backpropagation through time.

#include "recurrent_layer.h"

namespace reel {
namespace {

State initial_state(const LayerInput& layer, int direction) {
  Tape& tape = layer.x.data.tape();
  const Var zeros = tape.constant(Tensor::zeros(tape.context(), layer.state_shape().without(0)));
  const auto own = [&](Var given) { return given.defined() ? select(given, 0, direction) : zeros; };
  return {own(layer.initial.h), own(layer.initial.c)};
}

/// What step t gets of the state before it, after truncation and recurrent dropout.
State handed_on(const LayerInput& layer, int direction, Index t, State state) {
  if (layer.bptt > 0 && t > 0 && t % layer.bptt == 0) {
    state = {stop_gradient(state.h), stop_gradient(state.c)};
  }
  if (layer.mask.defined()) {
    state.h = state.h * state.h.tape().constant(layer.mask.select(0, direction));
  }
  return state;
}

/// The state after step t. A sequence that has ended keeps the one that it had.
State advanced(const State& before, const State& after, const Layout& layout, Index t) {
  Tape& tape = after.h.tape();
  const Tensor lengths = layout.lengths().on(tape.context()).unsqueeze(-1);
  const Var going = tape.constant(greater(lengths, static_cast<double>(t)));  // [batch, 1]
  const auto choose = [&](Var old, Var fresh) { return going * fresh + (1 - going) * old; };
  return {choose(before.h, after.h), after.c.defined() ? choose(before.c, after.c) : before.c};
}

/// Runs one direction from the start of `x`.
RecurrentResult unroll(const LayerInput& layer, int direction, const Sequence& x) {
  Tape& tape = x.data.tape();
  const Index count = x.layout.steps();
  const Var inputs = x.padded();  // [steps, batch, input]
  const auto steps = tape.array<Step>(count);
  const auto previous_h = tape.array<Var>(count);
  const auto outputs = tape.array<Var>(count);

  State state = initial_state(layer, direction);
  for (Index t = 0; t < count; ++t) {
    const State previous = handed_on(layer, direction, t, state);
    steps[t] = step_of(layer.cell, select(inputs, 0, t), previous, layer.weights[direction]);
    previous_h[t] = previous.h;
    outputs[t] = steps[t].state.h;
    state = advanced(state, steps[t].state, x.layout, t);
  }

  tape.append<Unrolled>(layer, direction, previous_h, steps);
  // A batch of empty sequences has no outputs to stack.
  const Var padded = outputs.empty() ? unsqueeze(state.h, 0) : stack(outputs);
  return {Sequence::from_padded(padded, x.layout), state};
}

}  // namespace

// The backward direction is the forward one, run on each sequence reversed.
RecurrentResult run_stepwise(const LayerInput& layer) {
  const auto [y, state] = unroll(layer, 0, layer.x);
  if (layer.weights.size() == 1) return {y, {unsqueeze(state.h, 0), unsqueeze(state.c, 0)}};

  const auto [back_y, back_state] = unroll(layer, 1, layer.x.reversed());
  return {y.with(concat({y.data, back_y.reversed().data}, -1)),
          {stack(std::array{state.h, back_state.h}), stack(std::array{state.c, back_state.c})}};
}

}  // namespace reel
