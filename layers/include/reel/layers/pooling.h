#pragma once

// From sequences to one vector each, [batch, width]. An empty sequence gives zeros.

#include <reel/autograd/sequence.h>

namespace reel {

/// The gradient goes to the first position that reaches the maximum.
Var max_pool(const Sequence& x);
Var mean_pool(const Sequence& x);
Var sum_pool(const Sequence& x);

/// Each position's vector between those of its `radius` neighbours on either side, with zeros
/// beyond the ends: [rows, (2 radius + 1) width].
Sequence window(const Sequence& x, Index radius);

}  // namespace reel
