#include <reel/layers/linear.h>

#include <reel/tensor/math.h>

#include "initial.h"

namespace reel {

Linear::Linear(Context& context, Index input, Index output)
    : weight_(initial_weights(context, {input, output}, input)),
      bias_(initial_weights(context, {output}, input)) {}

Var Linear::operator()(Var x) const {
  const Index input = weight_.value().size(0);
  if (x.shape().rank() == 0 || x.size(-1) != input) {
    throw Error("Linear takes vectors of {}, but was given {}", input, x.shape().text());
  }
  if (weight_.frozen() && x.tape().mode() == Mode::predict) {
    return x.tape().constant(affine(x.value(), weight_.value(), bias_.value(), *weight_.frozen()));
  }
  return affine(x, x.tape().use(weight_), x.tape().use(bias_));
}

}  // namespace reel
