// The recurrent cells as the textbook writes them. unroll.cpp runs them through time.

#include <reel/layers/stepwise.h>

namespace reel {
namespace {

/// One of the four blocks of z [batch, 4 * hidden].
Var block(Var z, Index k) {
  const Index hidden = z.size(-1) / 4;
  return slice(z, -1, k * hidden, (k + 1) * hidden);
}

}  // namespace

Step rnn_step(Var x, const State& previous, const Weights<Var>& weights, Var (*f)(Var)) {
  const auto& [u, w, b] = weights;
  const Var z = matmul(x, u) + matmul(previous.h, w) + b;
  return {.state = {.h = f(z)}, .z = z};
}

Step lstm_step(Var x, const State& previous, const Weights<Var>& weights) {
  const auto& [u, w, b] = weights;
  const Var z = matmul(x, u) + matmul(previous.h, w) + b;
  const Var i = sigmoid(block(z, 0));  // how much to write
  const Var f = sigmoid(block(z, 1));  // how much to keep
  const Var g = tanh(block(z, 2));     // what to write
  const Var o = sigmoid(block(z, 3));  // how much to show
  const Var c = f * previous.c + i * g;
  const Var h = o * tanh(c);
  return {{h, c}, z, {{{"input", i}, {"forget", f}, {"candidate", g}, {"output", o}}}};
}

// The candidate needs its shares of x U and of h W apart, so h W lands one block later in z:
// U's blocks are n, r, k and W's are r, k, n.
Step gru_step(Var x, const State& previous, const Weights<Var>& weights) {
  const auto& [u, w, b] = weights;
  const Var gap = x.tape().constant(Tensor::zeros(x.tape().context(), previous.h.shape()));
  const Var z = concat({matmul(x, u), gap}, -1) + concat({gap, matmul(previous.h, w)}, -1) + b;
  const Var r = sigmoid(block(z, 1));  // how much of the past the candidate sees
  const Var k = sigmoid(block(z, 2));  // how much to keep
  const Var n = tanh(block(z, 0) + r * block(z, 3));
  const Var h = k * previous.c + (1 - k) * n;
  return {{h, h}, z, {{{"reset", r}, {"update", k}, {"candidate", n}}}};
}

Step step_of(Cell cell, Var x, const State& previous, const Weights<Var>& weights) {
  switch (cell) {
    case Cell::rnn_tanh: return rnn_step(x, previous, weights, tanh);
    case Cell::rnn_relu: return rnn_step(x, previous, weights, relu);
    case Cell::lstm: return lstm_step(x, previous, weights);
    case Cell::gru: return gru_step(x, previous, weights);
  }
  throw Error("unknown recurrent cell");
}

}  // namespace reel
