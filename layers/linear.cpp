#include <reel/layers/linear.h>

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
  return affine(x, x.tape().use(weight_), x.tape().use(bias_));
}

}  // namespace reel
