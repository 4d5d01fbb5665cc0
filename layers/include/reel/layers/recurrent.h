#pragma once

#include <reel/layers/dropout.h>
#include <reel/layers/stepwise.h>

#include <array>
#include <vector>

namespace reel {

/// Two ways to compute the same layer from the same parameters.
enum class Form {
  fused,     ///< one op with hand-derived gradients: fast
  stepwise,  ///< ordinary ops, a step at a time: readable, with every gate on the tape
};

struct RecurrentOptions {
  Index input = 0;
  Index hidden = 0;
  int layers = 1;
  bool bidirectional = false;
  double dropout = 0;            ///< on each layer's input
  double recurrent_dropout = 0;  ///< on h where it meets W: one mask a sequence, for all its steps
  /// Truncated BPTT: the state runs through the whole sequence, but gradients stop every this many
  /// steps, counted from where each direction starts. 0 for full BPTT.
  Index bptt = 0;
  /// Starts an LSTM's forget gate nearly open and its input gate nearly shut, so that its cell
  /// fades over this many steps, and gradients reach as far. With 0 it fades over about four.
  Index memory_span = 0;
  Form form = Form::fused;
};

struct RecurrentResult {
  Sequence output;  ///< [rows, directions * hidden] the last layer's h; forward half first
  State state;      ///< [layers * directions, batch, hidden] after each sequence's own last step
};

/// x U for a frozen layer. A caller that meets the same x again and again can keep these.
struct InputProducts {
  Layout layout;
  std::array<Tensor, 2> xu;  ///< [any rows, U's width] for each direction
  Tensor places;             ///< i32 [rows] which of those each row uses; if undefined, its own
};

/// Stacked recurrent layers over a ragged batch, in one direction or both.
class Recurrent {
 public:
  Recurrent(Context& context, Cell cell, const RecurrentOptions& options);

  /// From a zero state.
  Sequence operator()(const Sequence& x) const { return run(x).output; }
  /// `initial` is [layers * directions, batch, hidden]; a part that is undefined is zeros. Only an
  /// LSTM takes or gives a c.
  RecurrentResult run(const Sequence& x, const State& initial = {}) const;

  // Once its parameters are frozen, `run` predicts with these two.

  /// For x [rows, input], each direction's x U.
  std::array<Tensor, 2> times_u(const Tensor& x, int layer = 0) const;
  RecurrentResult predict(Tape& tape, InputProducts products, const State& initial = {}) const;

  /// A layer that shares these parameters, in another form.
  Recurrent in_form(Form form) const;

  Cell cell() const { return cell_; }
  int directions() const { return options_.bidirectional ? 2 : 1; }
  Shape state_shape(Index batch) const { return {std::ssize(weights_), batch, options_.hidden}; }
  Index u_width() const { return shape_of(cell_).blocks * options_.hidden; }
  Index output_width() const { return directions() * options_.hidden; }
  /// "0.forward.u", "0.forward.w", "0.forward.b", "0.backward.u" and so on, by layer.
  Parameters parameters() const;

 private:
  /// Checks a state, and returns what its cell starts from.
  State start_from(const State& initial, Index batch) const;
  Tensor draw_mask(Tape& tape, Index batch) const;

  Cell cell_;
  RecurrentOptions options_;
  Dropout input_dropout_, recurrent_dropout_;
  std::vector<Weights<Parameter>> weights_;  // [layers * directions]
};

/// h_t = f(x_t U + h_{t-1} W + b)
class Rnn : public Recurrent {
 public:
  enum class Activation { tanh, relu };

  Rnn(Context& context, const RecurrentOptions& options, Activation f = Activation::tanh)
      : Recurrent(context, f == Activation::tanh ? Cell::rnn_tanh : Cell::rnn_relu, options) {}
};

/// Long short-term memory. The gates' order in U, W and b is i, f, g, o, as in PyTorch.
class Lstm : public Recurrent {
 public:
  Lstm(Context& context, const RecurrentOptions& options)
      : Recurrent(context, Cell::lstm, options) {}
};

/// The gated recurrent unit, as PyTorch and cuDNN define it. gru_step gives its blocks' order.
class Gru : public Recurrent {
 public:
  Gru(Context& context, const RecurrentOptions& options) : Recurrent(context, Cell::gru, options) {}
};

/// A state that outlives its tape, to carry from one piece of a long sequence into the next. The
/// values go on and the gradients stop, which is truncated BPTT. It starts as zeros.
class CarriedState {
 public:
  CarriedState(Context& context, const Recurrent& layer, Index batch);

  State on(Tape& tape) const;
  void keep(const State& state);
  void clear();
  /// h and, for an LSTM, c: for a checkpoint to save and to put back.
  std::vector<Tensor> tensors() const;

 private:
  Tensor h_, c_;  // at fixed addresses, so that a step can be replayed
};

}  // namespace reel
