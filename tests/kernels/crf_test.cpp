#include <reel/kernels/cases/batch.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernels/helpers.h"

namespace reel::kernels::cases {
namespace {

/// One sequence's scores, on the host.
struct Scores {
  Index steps, tags;
  Values emissions, transitions;

  Chain upload(Workspace& work) const {
    return {Batch{"", {static_cast<int>(steps)}}.pack(work), tags, work.reals(emissions),
            work.reals(transitions)};
  }

  /// The places in `transitions` that a path uses, its start and end included.
  std::vector<Index> moves(const std::vector<int>& path) const {
    std::vector<Index> places;
    Index from = tags;
    for (const int tag : path) {
      places.push_back(from * tags + tag);
      from = tag;
    }
    places.push_back((tags + 1) * tags + from);
    return places;
  }

  double score(const std::vector<int>& path) const {
    double sum = 0;
    for (Index t = 0; t < steps; ++t) sum += emissions[t * tags + path[t]];
    for (const Index move : moves(path)) sum += transitions[move];
    return sum;
  }

  std::vector<std::vector<int>> all_paths() const {
    std::vector<std::vector<int>> paths(std::lround(std::pow(tags, steps)));
    for (Index i = 0; i < std::ssize(paths); ++i) {
      for (Index t = 0, rest = i; t < steps; ++t, rest /= tags)
        paths[i].push_back(static_cast<int>(rest % tags));
    }
    return paths;
  }
};

/// About half the moves are forbidden, but never those of a path that stays on tag 1.
Scores random_scores(Workspace& work, Index steps, Index tags, double scale) {
  Scores scores{steps, tags, work.uniform(steps * tags, scale),
                work.uniform((tags + 2) * tags, scale)};
  const Values before = scores.transitions;
  const Values coins = work.uniform(std::ssize(before));
  for (std::size_t i = 0; i < coins.size(); ++i) {
    if (coins[i] < 0) scores.transitions[i] = -kInf;
  }
  for (const Index move : scores.moves({1, 1})) scores.transitions[move] = before[move];
  return scores;
}

std::vector<int> decode(Workspace& work, const Scores& scores) {
  int* out = work.int_output("path", scores.steps);
  work.backend().viterbi({scores.upload(work), out});
  const Values path = work.read(out);
  return {path.begin(), path.end()};
}

void expect_crf_equals_enumeration(Workspace& work, const Scores& scores, double tolerance) {
  const std::vector<int> labels(scores.steps, 1);
  Values emission_slopes(scores.emissions.size());
  Values transition_slopes(scores.transitions.size());
  const auto count = [&](const std::vector<int>& path, double weight) {
    for (Index t = 0; t < scores.steps; ++t) emission_slopes[t * scores.tags + path[t]] += weight;
    for (const Index move : scores.moves(path)) transition_slopes[move] += weight;
  };
  const auto paths = scores.all_paths();
  double z = 0;
  for (const auto& path : paths) z += std::exp(scores.score(path));
  for (const auto& path : paths) count(path, std::exp(scores.score(path)) / z);
  count(labels, -1);

  const CrfArgs args{scores.upload(work), work.ints(labels), work.blank(1),
                     work.blank(std::ssize(emission_slopes)),
                     work.blank(std::ssize(transition_slopes))};
  work.backend().crf(args);
  EXPECT_THAT(work.read(args.losses), near({std::log(z) - scores.score(labels)}, tolerance));
  EXPECT_THAT(work.read(args.emission_slopes), near(emission_slopes, tolerance));
  EXPECT_THAT(work.read(args.transition_slopes), near(transition_slopes, tolerance));
}

TEST(Crf, EqualsASumOverAllPaths) {
  on_every_device([](Workspace& work) {
    for (const double scale : {1, 1, 1, 60, 60, 60}) {  // 60 underflows f32, but not this test's z
      for (const Index steps : {1, 2, 4}) {
        SCOPED_TRACE(fmt::format("scale {}, {} steps", scale, steps));
        expect_crf_equals_enumeration(work, random_scores(work, steps, 5, scale), 3e-6 * scale);
      }
    }
  });
}

// Calibration turns them into log odds, where an error near 1 counts for much.
TEST(Crf, ProbabilitiesSumToOneAllAlongALongSequence) {
  const auto worst_on = [](const Device& device) {
    Workspace work(device);
    constexpr Index kSteps = 20'000, kTags = 5;
    Scores scores{kSteps, kTags, work.uniform(kSteps * kTags), work.uniform((kTags + 2) * kTags)};
    for (Index t = 0; t < kSteps; ++t) scores.emissions[t * kTags] += 12;
    const CrfArgs args{scores.upload(work), nullptr, work.blank(1), work.blank(kSteps * kTags)};
    work.backend().crf(args);
    const Values probabilities = work.read(args.emission_slopes);
    double worst = 0;
    for (const auto row : probabilities | std::views::chunk(kTags)) {
      const double error = std::abs(std::ranges::fold_left(row, -1.0, std::plus()));
      if (std::isnan(error) || error > worst) worst = error;
    }
    return worst;
  };
  for (const Device& device : cpu_devices()) EXPECT_LT(worst_on(device), 2.5e-6) << device.name();
  EXPECT_LT(worst_on(any_card()), 3e-5);  // it works in logarithms, which round more
}

TEST(Viterbi, SeesASmallDifferenceAtTheEndOfALongSequence) {
  Scores scores{2000, 2, Values(4000, 100), Values(8)};
  scores.emissions.back() += 0.002;
  on_every_device([&](Workspace& work) { EXPECT_EQ(decode(work, scores).back(), 1); });
}

TEST(Viterbi, FindsTheBestOfAllPaths) {
  on_every_device([](Workspace& work) {
    for (int trial = 0; trial < 24; ++trial) {
      const Scores scores = random_scores(work, 1 + trial % 4, 2 + trial / 4, 3);
      const auto score = [&](const std::vector<int>& path) { return scores.score(path); };
      EXPECT_EQ(decode(work, scores), std::ranges::max(scores.all_paths(), {}, score)) << trial;
    }
  });
}

TEST(Viterbi, NeverTakesAForbiddenMove) {
  on_every_device([](Workspace& work) {
    // Sums of the larger ones overflow f32, upwards and downwards.
    for (const double scale : {0.0, 1.0, 1e9, 1e30, 3.4e38}) {
      for (int trial = 0; trial < 30; ++trial) {
        Scores scores = random_scores(work, 12, trial % 2 == 0 ? 3 : 19, scale);
        for (double& emission : scores.emissions) {
          if (trial % 3 == 0) emission = -std::abs(emission);
        }
        ASSERT_GT(scores.score(decode(work, scores)), -kInf)
            << "scale " << scale << ", trial " << trial;
      }
    }
  });
}

}  // namespace
}  // namespace reel::kernels::cases
