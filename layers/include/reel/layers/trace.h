#pragma once

// What happened inside recurrent layers, copied to the host:
//
//     Tape tape(context, Mode::trace);
//     tape.backward(any_loss_of_any_model(tape));
//     for (const Trace& pass : trace(tape)) plot(pass.h.value);

#include <reel/layers/stepwise.h>

#include <string>
#include <vector>

namespace reel {

/// Numbers on the host, by rows.
using Grid = std::vector<std::vector<double>>;

/// Of a tensor [rows, columns]. It waits for the device.
Grid to_grid(const Tensor& matrix);

/// The Euclidean norm, of a row or of all the numbers.
double norm(const std::vector<double>& row);
double norm(const Grid& grid);

/// A value through time, with the gradient of whatever was given to `backward`. Both are
/// [steps][units].
struct Signal {
  std::string name;
  Grid value, grad;
};

/// One direction of one layer, over one sequence. Steps stand in the sequence's order, whichever
/// way it was read.
struct Trace {
  Cell cell{};
  int layer = 0;
  bool backward = false;

  Signal z;                   ///< x U + h W + b
  std::vector<Signal> gates;  ///< an LSTM's input, forget, candidate and output; an RNN has none
  Signal c;                   ///< empty, but for an LSTM
  Signal h;
  Grid previous_h;  ///< [steps][hidden] what met W
  Grid w_grad;      ///< [hidden][blocks * hidden] as the tape found it, for the whole batch

  Index steps() const { return std::ssize(h.value); }
  /// Step k's term in W's gradient: its previous h times the gradient of its z. With one sequence
  /// in the batch, the terms sum to `w_grad`.
  Grid w_term(Index k) const;
};

/// For one sequence of the batch, each pass that ran stepwise on this tape, in order. In
/// Mode::trace all do. Before `backward`, the gradients are zeros.
std::vector<Trace> trace(const Tape& tape, Index sequence = 0);

}  // namespace reel
