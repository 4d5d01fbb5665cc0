#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "intent/blend.h"
#include "intent/linear_intents.h"

namespace reel {
namespace {

std::vector<Token> words(std::string_view text) { return tokenize(text, Splitting::words); }

// Saved models hold these numbers.
TEST(Terms, HashesNeverChange) {
  EXPECT_THAT(TermIndex::learn(std::array<std::string_view, 1>{"É"}, 100).hashes(),
              testing::ElementsAre(-2001585660, -1950976921, -1539222917, -802545335, 1805681965,
                                   1873607823));
}

TEST(Terms, UnknownWordsShortenAVectorOnlyOnRequest) {
  const TermIndex index =
      TermIndex::learn(std::array<std::string_view, 2>{"book a table", "book it"}, 1000);
  const auto squared = [&](std::string_view text, bool count_unknown) {
    float total = 0;
    for (const Term& term : index.weigh(words(text), count_unknown))
      total += term.weight * term.weight;
    return total;
  };
  EXPECT_NEAR(squared("Book a TABLE", true), 2, 1e-5);
  EXPECT_NEAR(squared("book a zyxwv", false), 2, 1e-5);
  EXPECT_LT(squared("book a zyxwv", true), 1.2);
  EXPECT_TRUE(index.recognises(words("tabble")));
  EXPECT_FALSE(index.recognises(words("zyxwv")));
}

// Two texts with no term in common, each of squared length 2: by symmetry the bias is 0, and
// each coefficient a has 2 a = 1 - a / 2, for a margin of 0.8.
TEST(LinearIntents, ReachesTheKnownOptimum) {
  const std::vector<LabelledText> examples = {{"ab cd", {0}}, {"wx yz", {1}}};
  const LinearIntents model = LinearIntents::learn(examples, Vocabulary({"0", "1"}), false, 1);
  EXPECT_THAT(model.margins(words("ab cd")),
              testing::Pointwise(testing::FloatNear(0.03), {0.8, -0.8}));
  EXPECT_NO_THROW(model.check(2));
  LinearIntents damaged = model;
  damaged.intents.back() = 2;
  EXPECT_ANY_THROW(damaged.check(2));
}

TEST(Blend, FindsTheWeightsThatMadeTheLabels) {
  for (const bool multi_label : {false, true}) {
    const Blend truth{2, 0.5, multi_label ? -1.0 : 0.0};
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<BlindVotes> trials(3000);
    for (auto& [votes, intents] : trials) {
      for (int c = 0; c < 4; ++c) {
        votes.linear.push_back(normal(random));
        votes.network.push_back(normal(random));
      }
      const std::vector<float> p = truth.probabilities(votes, multi_label);
      if (!multi_label) intents = {std::discrete_distribution(p.begin(), p.end())(random)};
      for (int c = 0; multi_label && c < 4; ++c) {
        if (std::bernoulli_distribution(p[c])(random)) intents.push_back(c);
      }
    }
    const Blend found = Blend::fit(trials, multi_label, {6, 0.2, 0});
    EXPECT_NEAR(found.linear, truth.linear, 0.15);
    EXPECT_NEAR(found.network, truth.network, 0.1);
    EXPECT_NEAR(found.shift, truth.shift, 0.1);
  }
}

}  // namespace
}  // namespace reel
