#include <gmock/gmock.h>

#include <map>

#include "compare/feature_sets.h"
#include "compare/statistics.h"

namespace reel {
namespace {

using testing::FloatEq;
using testing::Pointwise;
using testing::UnorderedElementsAre;

std::vector<float> values_of(std::string_view name, const AnalysedSentence& sentence) {
  SparseFeatures found;
  const std::vector<FeatureSet> sets = feature_sets();
  std::ranges::find(sets, name, &FeatureSet::name)->extract(sentence, found);
  std::map<int, float> sums;
  for (std::size_t i = 0; i < found.ids.size(); ++i) sums[found.ids[i]] += found.values[i];
  std::vector<float> values;
  values.reserve(sums.size());
  for (const auto& [id, sum] : sums) values.push_back(sum);
  return values;
}

TEST(ClassicFeatures, BagsAreWeightedAsNamed) {
  const AnalysedSentence sentence{{5, 7, 5, 5}};
  EXPECT_THAT(values_of("bag of words, counts", sentence), UnorderedElementsAre(3, 1));
  EXPECT_THAT(values_of("bag of words, frequency", sentence), UnorderedElementsAre(0.75, 0.25));
  EXPECT_THAT(values_of("bag of words, binary", sentence), UnorderedElementsAre(1, 1));
  EXPECT_THAT(values_of("bag of words, counts, degree 2", sentence),
              UnorderedElementsAre(3, 1, 9, 3, 1));
}

TEST(ClassicFeatures, SparseSequencesFadeWithTheirSpanUpToEight) {
  const auto of = [](std::vector<int> tags) {
    return values_of("sparse sequences of POS", {.tags = std::move(tags)});
  };
  EXPECT_THAT(of({1, 2, 3, 4}), UnorderedElementsAre(1, 1, 0.5, 0.5));
  EXPECT_THAT(of({1, 2, 2, 4}), UnorderedElementsAre(1, 1, 1));
  EXPECT_EQ(of({1, 2, 3, 4, 5, 6, 7, 8, 9}).size(), 84 - 7);  // all threes but those with both ends
}

TEST(ClassicFeatures, FourgramsAreCountedInTheText) {
  const AnalysedSentence seen{.is_real = true, .skeleton = {1, 2, 3}};
  const AnalysedSentence novel{.skeleton = {1, 2, 4}};
  const FourgramStatistics statistics(std::array{seen, seen}, std::array{seen, novel});
  // Real has four 4-grams that the text has twice. Fake has two of those, and two that it lacks.
  const float ratio = 2 * std::log(5.0F / 3) + 2 * std::log(1.0F / 3);
  EXPECT_THAT(statistics(novel), Pointwise(FloatEq(), {0.5F, ratio, 0.0F, std::log(3.0F),
                                                       std::log(2.0F), std::log(2.0F)}));
}

TEST(ClassicFeatures, ContentWordsAreJudgedByTheirCompany) {
  const ContentStatistics statistics(
      std::array<AnalysedSentence, 5>{
          {{{1, 0, 0, 2}}, {{1, 0, 0, 2}}, {{1, 0, 0, 4}}, {{3, 0, 0, 2}}, {{3, 0, 0, 4}}}},
      {true, false, false, false, false});
  // 1 meets 2 twice, each meets another once, and one pair has neither: Q = (2 - 1) / (2 + 1).
  // 1 never meets 1.
  EXPECT_THAT(statistics({{1, 0, 0, 2, 1, 0}}),
              Pointwise(FloatEq(),
                        {std::log(3.0F), 0.5F, -1.0F, 1.0F / 3, -1.0F / 3, -1.0F / 3, 1.0F, 2.0F}));
}

}  // namespace
}  // namespace reel
