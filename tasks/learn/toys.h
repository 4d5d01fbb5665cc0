#pragma once

// What the lessons' small models share.

#include <reel/layers/losses.h>
#include <reel/layers/optimizer.h>
#include <reel/layers/recurrent.h>
#include <reel/tasks/learn/lessons.h>

#include <functional>
#include <random>

namespace reel {

using Symbols = std::vector<std::vector<int>>;

/// From 0 to count - 1. Unlike a standard distribution, it is the same with every compiler.
inline int below(int count, std::mt19937& random) { return static_cast<int>(random() % count); }

/// Each symbol as a vector of `kinds` zeros, with a 1 in its own place.
Sequence one_hot(Tape& tape, const Symbols& sequences, int kinds);

/// The whole of training, with a new loss for each step. Returns those losses.
Series fit(Context& context, Optimizer& optimizer, int steps,
           const std::function<Var(Tape&)>& loss_of);

/// A map of `grid` [steps][units], with time running across. `units` are the rows to show, or all.
HeatMap over_time(HeatMap map, const Grid& grid, std::vector<int> units = {});

/// Appends the values to a table's row.
void extend(std::vector<Datum>& row, const std::vector<double>& values, std::string_view format);

/// The textbook RNN, s_t = tanh(U x_t + W s_{t-1} + b) and o_t = softmax(V s_t), over the four
/// letters of "hello".
struct Speller {
  static constexpr std::string_view kLetters = "helo";

  Speller(Context& context, Index hidden);

  static std::vector<int> ids_of(std::string_view letters);

  /// [steps, 4] V s_t, whose softmax is o_t.
  Var scores(Tape& tape, std::string_view letters) const;
  /// [steps] E_t = -log o_t[the next letter], as it reads "hell" and should say "ello".
  Var losses(Tape& tape) const;
  /// U, W, b and V.
  Parameters parameters() const;
  /// Their values, each row on a line.
  Verbatim weights(int decimals) const;

  Rnn rnn;
  Parameter v;
};

}  // namespace reel
