#pragma once

#include <reel/layers/dropout.h>
#include <reel/layers/linear.h>

#include <vector>

namespace reel {

struct MlpOptions {
  Index input = 0;
  std::vector<Index> hidden;  ///< the width of each hidden layer
  Index output = 0;
  Var (*activation)(Var) = relu;
  double dropout = 0;  ///< after each hidden layer
};

/// Linear layers with an activation between them, and none after the last.
class Mlp {
 public:
  Mlp(Context& context, const MlpOptions& options);

  Var operator()(Var x) const;
  Sequence operator()(const Sequence& x) const;

  Parameters parameters() const;

 private:
  std::vector<Linear> layers_;
  Var (*activation_)(Var);
  Dropout dropout_;
};

}  // namespace reel
