#pragma once

// One step of each recurrent cell, made of ordinary ops, so that the tape finds the gradients.

#include <reel/autograd/sequence.h>

#include <array>

namespace reel {

using kernels::Cell;

template <class T>
struct Weights {
  T u;  ///< [input, blocks * hidden]
  T w;  ///< [hidden, blocks * hidden]
  T b;  ///< as wide as z
};

/// What one step hands to the next. h passes through W; c, if the cell has one, does not.
struct State {
  Var h, c;
};

struct Gate {
  const char* name = nullptr;
  Var value;
};

/// All that one step computed. The state and the gates are [batch, hidden].
struct Step {
  State state;
  Var z;  ///< x U + h W + b
  std::array<Gate, 4> gates;
};

/// x is [batch, input].
Step rnn_step(Var x, const State& previous, const Weights<Var>& weights, Var (*f)(Var));
Step lstm_step(Var x, const State& previous, const Weights<Var>& weights);
Step gru_step(Var x, const State& previous, const Weights<Var>& weights);

Step step_of(Cell cell, Var x, const State& previous, const Weights<Var>& weights);

}  // namespace reel
