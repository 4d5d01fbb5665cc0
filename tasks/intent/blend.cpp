#include "intent/blend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

namespace reel {
namespace {

using Triple = std::array<double, 3>;

Triple inputs_of(const Votes& votes, std::size_t intent) {
  return {votes.linear.empty() ? 0 : votes.linear[intent],
          votes.network.empty() ? 0 : votes.network[intent], 1};
}

/// The log loss of some trials, with its gradient and curvature in the three weights.
struct Loss {
  double value = 0;
  Triple slope{};
  std::array<Triple, 3> curve{};

  void add_outer(const Triple& x, double times) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) curve[i][j] += times * x[i] * x[j];
    }
  }

  void add(const BlindVotes& trial, const Blend& blend, bool multi_label) {
    constexpr double kLeast = 1e-7;
    const std::vector<float> probabilities = blend.probabilities(trial.votes, multi_label);
    Triple mean{};
    for (std::size_t c = 0; c < probabilities.size(); ++c) {
      const double p = probabilities[c];
      const bool right = std::ranges::contains(trial.intents, c);
      const Triple x = inputs_of(trial.votes, c);
      if (right || multi_label) value -= std::log(kLeast + (right ? p : 1 - p));
      for (int i = 0; i < 3; ++i) {
        slope[i] += (p - (right ? 1 : 0)) * x[i];
        mean[i] += p * x[i];
      }
      add_outer(x, multi_label ? p * (1 - p) : p);
    }
    if (!multi_label) add_outer(mean, -1);
  }

  /// curve^-1 slope, by elimination. The prior keeps the curvature positive.
  Triple newton_step() const {
    auto rows = curve;
    Triple step = slope;
    for (int i = 0; i < 3; ++i) {
      for (int other = 0; other < 3; ++other) {
        const double times = other == i ? 0 : rows[other][i] / rows[i][i];
        for (int j = 0; j < 3; ++j) rows[other][j] -= times * rows[i][j];
        step[other] -= times * step[i];
      }
    }
    return {step[0] / rows[0][0], step[1] / rows[1][1], step[2] / rows[2][2]};
  }
};

Loss loss_of(const Blend& blend, std::span<const BlindVotes> trials, bool multi_label,
             const Blend& prior) {
  constexpr Triple kSpread = {1.5, 0.2, 1.5};  // of the prior
  const Triple away = {blend.linear - prior.linear, blend.network - prior.network,
                       blend.shift - prior.shift};
  Loss loss;
  for (int i = 0; i < 3; ++i) {
    loss.curve[i][i] = 1 / (kSpread[i] * kSpread[i]);
    loss.slope[i] = loss.curve[i][i] * away[i];
    loss.value += loss.slope[i] * away[i] / 2;
  }
  for (const BlindVotes& trial : trials) loss.add(trial, blend, multi_label);
  return loss;
}

}  // namespace

// Newton's method, which halves a step that does not help. Neither vote may fall silent: trials
// on which it is no better than chance say little about the texts that it does know.
Blend Blend::fit(std::span<const BlindVotes> trials, bool multi_label, const Blend& prior) {
  constexpr int kTries = 20;
  Blend best = prior;
  Loss least = loss_of(best, trials, multi_label, prior);
  double stride = 1;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const Triple step = least.newton_step();
    const Blend next{std::max(prior.linear / 10, best.linear - stride * step[0]),
                     std::max(prior.network / 10, best.network - stride * step[1]),
                     best.shift - stride * step[2]};
    const Loss loss = loss_of(next, trials, multi_label, prior);
    if (std::abs(loss.value - least.value) < 1e-3) break;
    stride = loss.value < least.value ? 1 : stride / 2;
    if (loss.value < least.value) std::tie(best, least) = std::pair(next, loss);
  }
  return best;
}

std::vector<float> Blend::probabilities(const Votes& votes, bool multi_label) const {
  std::vector<float> all(std::max(votes.linear.size(), votes.network.size()));
  for (std::size_t c = 0; c < all.size(); ++c) {
    const Triple x = inputs_of(votes, c);
    all[c] = static_cast<float>(linear * x[0] + network * x[1] + shift);
  }
  const float top = std::ranges::max(all);
  for (float& score : all) score = multi_label ? 1 / (1 + std::exp(-score)) : std::exp(score - top);
  const float total = multi_label ? 1 : std::accumulate(all.begin(), all.end(), 0.0F);
  for (float& share : all) share /= total;
  return all;
}

}  // namespace reel
