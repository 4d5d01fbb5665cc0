#pragma once

// One step of each recurrent cell, made of ordinary ops, so that the tape finds the gradients.

#include <reel/autograd/sequence.h>

#include <array>

namespace reel {

using kernels::Cell;

template <class T>
struct Weights {
  T u;  ///< [input, gates * hidden]
  T w;  ///< [hidden, gates * hidden]
  T b;  ///< [gates * hidden]
};

/// What a cell remembers. Only an LSTM has c.
struct State {
  Var h, c;
};

/// All that one step computed, each [batch, hidden].
struct Step {
  State state;
  std::array<Var, 4> gates;  ///< an LSTM's i, f, g and o
};

/// x is [batch, input].
Step rnn_step(Var x, const State& previous, const Weights<Var>& weights, Var (*activation)(Var));
Step lstm_step(Var x, const State& previous, const Weights<Var>& weights);

}  // namespace reel
