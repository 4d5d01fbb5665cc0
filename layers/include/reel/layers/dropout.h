#pragma once

#include <reel/autograd/sequence.h>

namespace reel {

/// While training, zeroes each element with probability `rate` and scales up the rest, so that the
/// mean stays as it was. In any other Mode it does nothing.
class Dropout {
 public:
  explicit Dropout(double rate);

  Var operator()(Var x) const;
  /// The mask follows each sequence and position, however the batch is packed.
  Sequence operator()(const Sequence& x) const;

  bool is_active(const Tape& tape) const { return rate_ > 0 && tape.mode() == Mode::train; }

 private:
  Var apply(Var x, const Layout* layout) const;

  double rate_;
};

}  // namespace reel
