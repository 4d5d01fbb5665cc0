// The recurrent cells as the textbook writes them. unroll.cpp runs them through time.

#include <reel/layers/stepwise.h>

namespace reel {
namespace {

/// z [batch, N * hidden] as its N blocks.
template <int N>
std::array<Var, N> blocks(Var z) {
  const Index hidden = z.size(-1) / N;
  std::array<Var, N> parts;
  for (Index k = 0; k < N; ++k) parts[k] = slice(z, -1, k * hidden, (k + 1) * hidden);
  return parts;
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
  const auto [z_i, z_f, z_g, z_o] = blocks<4>(z);
  const Var i = sigmoid(z_i);  // how much to write
  const Var f = sigmoid(z_f);  // how much to keep
  const Var g = tanh(z_g);     // what to write
  const Var o = sigmoid(z_o);  // how much to show
  const Var c = f * previous.c + i * g;
  const Var h = o * tanh(c);
  return {{h, c}, z, {{{"input", i}, {"forget", f}, {"candidate", g}, {"output", o}}}};
}

// The candidate needs its shares of x U and of h W apart, so h W lands one block later in z:
// U's blocks are n, r, m and W's are r, m, n.
Step gru_step(Var x, const State& previous, const Weights<Var>& weights) {
  const auto& [u, w, b] = weights;
  const Var gap = x.tape().constant(Tensor::zeros(x.tape().context(), previous.h.shape()));
  const Var z = concat({matmul(x, u), gap}, -1) + concat({gap, matmul(previous.h, w)}, -1) + b;
  const auto [z_n, z_r, z_m, past] = blocks<4>(z);
  const Var r = sigmoid(z_r);  // how much of the past the candidate sees
  const Var m = sigmoid(z_m);  // how much to keep
  const Var n = tanh(z_n + r * past);
  const Var h = m * previous.c + (1 - m) * n;  // c is the last h, untouched by dropout
  return {{h, h}, z, {{{"reset", r}, {"update", m}, {"candidate", n}}}};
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
