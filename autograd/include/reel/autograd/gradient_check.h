#pragma once

#include <reel/autograd/tape.h>

#include <functional>
#include <string>

namespace reel {

struct GradientCheckOptions {
  double step = 1e-6;
  /// On |tape - numeric| / max(1, |tape|, |numeric|).
  double tolerance = 1e-6;
  /// An input with more elements than this is not checked one element at a time,
  Index max_elements = 200;
  /// but along this many random directions.
  int directions = 3;
};

struct GradientCheck {
  bool passed = true;
  double worst_error = 0;
  std::string report;  ///< where the worst error is, with both values
};

/// Compares the tape's gradient of `function` with central differences, for each of `inputs`.
/// `function` reads them with tape.use(), and may return any shape; dropout draws the same masks on
/// every call. It needs f64, so use Device::reference(). The inputs' gradients are left cleared.
GradientCheck check_gradients(Context& context, const Parameters& inputs,
                              const std::function<Var(Tape&)>& function,
                              const GradientCheckOptions& options = {});

}  // namespace reel
