#pragma once

#include <reel/layers/dropout.h>
#include <reel/layers/stepwise.h>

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
  Form form = Form::fused;
};

/// A state that outlives its tape, to carry from one piece of a long sequence into the next.
struct CarriedState {
  Tensor h, c;

  CarriedState() = default;
  explicit CarriedState(const State& state);

  State on(Tape& tape) const;
};

class RecurrentResult {
 public:
  RecurrentResult(Sequence y, const State& final, std::span<const Step> steps)
      : output(std::move(y)), state(final), steps_(steps) {}

  /// In the stepwise form, all that step t computed. `pass` is layer * directions + direction, and
  /// the backward direction counts t from each sequence's end. The rows of a sequence that has no
  /// step t mean nothing: they were computed from zeros, and dropped.
  Step step(Index t, Index pass = 0) const;

  Sequence output;  ///< [rows, directions * hidden] the last layer's h; forward half first
  State state;      ///< [layers * directions, batch, hidden] after each sequence's own last step

 private:
  std::span<const Step> steps_;  // [passes, steps] in the tape's memory
};

/// Stacked recurrent layers over a ragged batch, in one direction or both.
class Recurrent {
 public:
  Recurrent(Context& context, Cell cell, const RecurrentOptions& options);

  /// From a zero state.
  Sequence operator()(const Sequence& x) const { return run(x).output; }
  /// `initial` is [layers * directions, batch, hidden]; a part that is undefined is zeros.
  RecurrentResult run(const Sequence& x, const State& initial = {}) const;

  /// A layer that shares these parameters, in another form.
  Recurrent in_form(Form form) const;

  Index output_width() const { return directions() * options_.hidden; }
  /// "0.forward.u", "0.forward.w", "0.forward.b", "0.backward.u" and so on, by layer.
  Parameters parameters() const;

 private:
  int directions() const { return options_.bidirectional ? 2 : 1; }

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

}  // namespace reel
