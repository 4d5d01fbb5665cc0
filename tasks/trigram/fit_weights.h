#pragma once

#include <reel/kernels/types.h>

#include <vector>

namespace reel {

/// Weights under which the candidate with the greatest weighted sum of terms tends to have the
/// fewest errors. Each list has terms [candidates, count], less those of its first candidate, and
/// errors [candidates]. The search starts from the first term alone.
std::vector<double> fit_weights(std::vector<std::vector<double>> terms,
                                const std::vector<std::vector<double>>& errors, Index count);

}  // namespace reel
