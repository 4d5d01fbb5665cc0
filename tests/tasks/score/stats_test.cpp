#include <gmock/gmock.h>
#include <reel/tasks/score/stats.h>

#include <cmath>

namespace reel {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Stats, Counts) {
  const DataStats stats = stats_of({.examples = {{"to Oslo!", {"a", "b"}, {{3, 7, "city"}}},
                                                 {"TO  oslo !", {"b", "a"}},
                                                 {"大阪", {"a"}},
                                                 {"👍"}},
                                    .hints = {.lists = {{"city", {"x", "y"}}}}});
  EXPECT_EQ(stats.examples, 4);
  EXPECT_THAT(stats.intents, ElementsAre(Pair("a", 3), Pair("b", 2)));
  EXPECT_THAT(stats.slots, ElementsAre(Pair("city", 1)));
  EXPECT_EQ(stats.intents_per_example, 1.25);
  EXPECT_EQ(stats.words_per_example, 1.75);
  EXPECT_EQ(stats.duplicates, 1);
  EXPECT_TRUE(stats.conflicts.empty());
  EXPECT_EQ(stats.list_entries, 2);
}

TEST(Stats, VarietyIsWeightedByIntent) {
  const DataStats stats = stats_of({{{"a b", {"x"}}, {"a c", {"x"}}, {"d d", {"y"}}}});
  EXPECT_NEAR(stats.ttr, (2 * 0.75 + 0.5) / 3, 1e-12);
  const double shared = 1 + std::log(4.0 / 3), own = 1 + std::log(2.0);
  const double angle = std::acos(shared * shared / (shared * shared + own * own));
  EXPECT_NEAR(stats.semantic_diversity, 2 * (1 - std::cos(angle / 2)) / 3, 1e-12);
}

TEST(Stats, DataWithoutIntentsOrWordsGivesNumbers) {
  EXPECT_NEAR(stats_of({{{"a"}, {"b"}}}).semantic_diversity, 1 - std::sqrt(0.5), 1e-12);
  EXPECT_EQ(stats_of({{{"?", {"x"}}}}).ttr, 0);
  EXPECT_EQ(stats_of({}).words_per_example, 0);
}

TEST(Conflicts, NameBothPlacesOnce) {
  const std::vector<Example> examples = {{.text = "hi", .place = "f:1"},
                                         {.text = "Hi", .intents = {"a"}, .place = "f:2"},
                                         {.text = "hi", .intents = {"b"}, .place = "f:3"},
                                         {.text = "hi", .intents = {"b"}, .place = "f:4"},
                                         {.text = "hi?", .intents = {"c"}, .place = "f:5"}};
  const std::vector<Conflict> conflicts = find_conflicts(examples);
  ASSERT_EQ(conflicts.size(), 1);
  EXPECT_EQ(describe(conflicts[0]), "f:3: \"hi\" has b here, but a at f:2");
}

}  // namespace
}  // namespace reel
