#include "trigram/fit_weights.h"

#include <reel/layers/optimizer.h>
#include <reel/layers/pooling.h>

#include <algorithm>
#include <cmath>

namespace reel {
namespace {

constexpr int kSteps = 400;
constexpr double kRate = 0.1;
constexpr double kPenalty = 1e-4;  // on large weights, which would fit a few close calls

/// Brings a term to a usual size of 1, so that its units do not matter, and returns the old size.
/// That is a median, since a recogniser may write a huge score for "impossible".
double rescale(std::vector<std::vector<double>>& terms, Index term, Index count) {
  std::vector<double> sizes;
  for (const std::vector<double>& list : terms) {
    for (Index i = term; i < std::ssize(list); i += count) {
      if (list[i] != 0) sizes.push_back(std::abs(list[i]));
    }
  }
  if (sizes.empty()) return 1;
  const auto median = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, median);
  for (std::vector<double>& list : terms) {
    for (Index i = term; i < std::ssize(list); i += count)
      list[i] = std::clamp(list[i] / *median, -1e6, 1e6);
  }
  return *median;
}

/// The errors of a hypothesis that is drawn from each list by the softmax of the sums: unlike the
/// best one's errors, this has a gradient.
Var expected_errors(Var weights, const Ragged& terms, const Tensor& errors) {
  Tape& tape = weights.tape();
  const Sequence sums{matmul(tape.constant(terms.data), weights), terms.layout};
  const Var odds =
      exp(sums.data - stop_gradient(gather(max_pool(sums), terms.layout.sequence_of_rows())));
  return mean(sum_pool(sums.with(odds * tape.constant(errors))) / sum_pool(sums.with(odds)));
}

}  // namespace

std::vector<double> fit_weights(std::vector<std::vector<double>> terms,
                                const std::vector<std::vector<double>>& errors, Index count) {
  std::vector<double> sizes(count);
  for (Index term = 0; term < count; ++term) sizes[term] = rescale(terms, term, count);
  Context context(Device::reference());
  const Ragged all_terms = Ragged::from(context, terms, count);
  const Tensor all_errors = Ragged::from(context, errors, 1).data;

  const Parameter weights(Tensor::zeros(context, {count, 1}));
  weights.value().select(0, 0).fill(1);
  Adam adam({{"weights", weights}});
  for (int step = 0; step < kSteps; ++step) {
    adam.set_learning_rate(kRate * (kSteps - step) / kSteps);
    Tape tape(context);
    const Var w = tape.use(weights);
    tape.backward(expected_errors(w, all_terms, all_errors) + kPenalty * sum(w * w));
    adam.step();
  }
  return (weights.value().reshape({count}) / Tensor::from(context, {count}, sizes)).to_vector();
}

}  // namespace reel
