// What one unit of each recurrent cell computes in one step, and its gradient.
//
// This file has no include guard. Each backend includes it inside its own namespace, after
// defining constant, where, sigmoid and tanh for its V: a float, a double or a SIMD vector.
// Functions in this folder are constexpr because that lets a GPU call them too.

template <class V>
struct State {
  V h, c;
};

// A cell's `forward` is given this unit's element of each block of z = x_t U + h_{t-1} W + b, and
// replaces them with what `backward` will need: its gates. `backward` is given those and the new
// state's gradient. It replaces them with z's gradient, and returns that of the previous c.

struct TanhCell {
  static constexpr Cell kKind = Cell::rnn_tanh;

  template <class V>
  static constexpr State<V> forward(std::array<V, 1>& gates, V previous_c) {
    gates[0] = tanh(gates[0]);
    return {gates[0], previous_c};
  }

  template <class V>
  static constexpr V backward(std::array<V, 1>& gates, V /*previous_c*/, V /*c*/, State<V> grad) {
    const V h = gates[0];
    gates[0] = grad.h * (constant<V>(1) - h * h);
    return grad.c;
  }
};

struct ReluCell {
  static constexpr Cell kKind = Cell::rnn_relu;

  template <class V>
  static constexpr State<V> forward(std::array<V, 1>& gates, V previous_c) {
    const V zero = constant<V>(0);
    gates[0] = where(gates[0] < zero, zero, gates[0]);
    return {gates[0], previous_c};
  }

  template <class V>
  static constexpr V backward(std::array<V, 1>& gates, V /*previous_c*/, V /*c*/, State<V> grad) {
    const V zero = constant<V>(0);
    gates[0] = where(gates[0] > zero, grad.h, zero);
    return grad.c;
  }
};

struct LstmCell {
  static constexpr Cell kKind = Cell::lstm;

  template <class V>
  static constexpr State<V> forward(std::array<V, 4>& gates, V previous_c) {
    const V i = sigmoid(gates[0]);  // input gate: how much to write
    const V f = sigmoid(gates[1]);  // forget gate: how much to keep
    const V g = tanh(gates[2]);     // what to write
    const V o = sigmoid(gates[3]);  // output gate: how much to show
    gates = {i, f, g, o};
    const V c = f * previous_c + i * g;
    return {o * tanh(c), c};
  }

  template <class V>
  static constexpr V backward(std::array<V, 4>& gates, V previous_c, V c, State<V> grad) {
    const auto [i, f, g, o] = gates;
    const V one = constant<V>(1);
    const V shown = tanh(c);
    // c reaches the loss through the next step's c, and through this step's h.
    const V dc = grad.c + grad.h * o * (one - shown * shown);
    gates[0] = dc * g * i * (one - i);
    gates[1] = dc * previous_c * f * (one - f);
    gates[2] = dc * i * (one - g * g);
    gates[3] = grad.h * shown * o * (one - o);
    // No weight matrix and no squashing on this path: it is why an LSTM's gradients last.
    return dc * f;
  }
};

struct GruCell {
  static constexpr Cell kKind = Cell::gru;

  template <class V>
  static constexpr State<V> forward(std::array<V, 4>& gates, V previous_c) {
    const V r = sigmoid(gates[1]);  // reset gate: how much of the past the candidate sees
    const V m = sigmoid(gates[2]);  // update gate: how much to keep
    const V past = gates[3];
    const V n = tanh(gates[0] + r * past);  // the candidate
    gates = {n, r, m, past};
    const V h = n + m * (previous_c - n);
    return {h, h};
  }

  template <class V>
  static constexpr V backward(std::array<V, 4>& gates, V previous_c, V /*c*/, State<V> grad) {
    const auto [n, r, m, past] = gates;
    const V one = constant<V>(1);
    const V dh = grad.h + grad.c;  // h and c are one value
    gates[0] = dh * (one - m) * (one - n * n);
    gates[1] = gates[0] * past * r * (one - r);
    gates[2] = dh * (previous_c - n) * m * (one - m);
    gates[3] = gates[0] * r;
    return dh * m;
  }
};

/// Calls `run` with the struct for `cell`, so that a time loop is compiled once for each.
template <class F>
void with_cell(Cell cell, const F& run) {
  switch (cell) {
    case Cell::rnn_tanh: return run(TanhCell{});
    case Cell::rnn_relu: return run(ReluCell{});
    case Cell::lstm: return run(LstmCell{});
    case Cell::gru: return run(GruCell{});
  }
  throw std::logic_error("this cell has no fused form");
}
