#pragma once

#include <reel/autograd/sequence.h>

namespace reel {

/// y = x W + b, over the last axis.
class Linear {
 public:
  Linear(Context& context, Index input, Index output);

  Var operator()(Var x) const;
  Sequence operator()(const Sequence& x) const { return x.with((*this)(x.data)); }

  Parameters parameters() const { return {{"weight", weight_}, {"bias", bias_}}; }

 private:
  Parameter weight_;  // [input, output]
  Parameter bias_;    // [output]
};

}  // namespace reel
