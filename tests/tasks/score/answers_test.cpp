// Scores of falling back, of several intents, and of strict spans; confusions and mistakes.

#include <gmock/gmock.h>
#include <reel/tasks/data/tags.h>
#include <reel/tasks/score/scores.h>

#include "tasks/data/reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;

TEST(Answers, FallingBackIsScoredApartFromTheBestRealIntent) {
  const std::vector<Example> gold = {
      {"1", {"a"}},           {"2", {"a"}}, {"3", {"b"}}, {"4", {"b"}}, {"5", {"nlu_fallback"}},
      {"6", {"nlu_fallback"}}};
  const std::vector<Answer> answers = {{"a", {}, 0.9}, {"a", {}, 0.3, true}, {"a", {}, 0.6},
                                       {"a", {}, 0.8}, {"a", {}, 0.2, true}, {"b", {}, 0.7}};
  const Scores scores = score(gold, answers, {.intents = true});
  EXPECT_EQ(scores.intent_accuracy, 0.5);
  EXPECT_EQ(scores.accuracy_with_fallback, 0.25);
  EXPECT_EQ(scores.out_of_scope_recall, 0.5);
  EXPECT_EQ(scores.fallback_rate, 2.0 / 6);
  EXPECT_THAT(scores.confusions, ElementsAre(Confusion{"b", "a", 2}));
  const auto is = [](const char* text) { return testing::Field(&Mistake::text, text); };
  EXPECT_THAT(scores.mistakes, ElementsAre(is("4"), is("6"), is("3")));
}

TEST(Answers, SeveralIntentsGetMicroF1AndAnEmptySetCounts) {
  const std::vector<Example> gold = {
      {"1", {"a", "b"}}, {.text = "2", .has_intent_set = true}, {"not labelled"}};
  using Set = std::vector<std::string>;
  const std::vector<Answer> answers = {{.intent = "a", .intents = Set{"a"}},
                                       {.intent = "a", .intents = Set{"a", "c"}},
                                       {.intent = "c", .intents = Set{"c"}}};
  EXPECT_EQ(score(gold, answers, {.intents = true}).intent_f1, 2.0 * 1 / (2 + 3));
}

TEST(Answers, ARoleMustBeRightAndAValueNeedNot) {
  const std::vector<Example> gold = {
      {"ny la", {}, {{0, 2, "city", "to", "", "New York"}, {3, 5, "city", "from"}}, true}};
  const std::vector<Answer> answers = {{.spans = {{0, 2, "city", "to"}, {3, 5, "city", "to"}}}};
  const Scores scores = score(gold, answers, {.slots = true});
  EXPECT_EQ(scores.slot_f1, 0.5);
  ASSERT_EQ(scores.mistakes.size(), 1);
  EXPECT_EQ(scores.mistakes[0].expected, "[la](city from)");
  EXPECT_EQ(scores.mistakes[0].predicted, "[la](city to)");
}

using Strictness = ReaderFixture;

TEST_F(Strictness, ASpanWithoutItsBeginningCountsOnlyByConllevalsRules) {
  dir.write("gold.bio", "w B-a\nx I-a\ny O\nz B-b\n");
  dir.write("said.bio", "w I-a\nx I-a\ny O\nz B-b\n");
  for (const bool strict : {false, true}) {
    options.strict = strict;
    const std::vector<Answer> answers = {{.spans = examples("said.bio").front().spans}};
    EXPECT_EQ(score(examples("gold.bio"), answers, {.slots = true}).slot_f1,
              strict ? 2.0 / 3 : 1.0);
  }
}

}  // namespace
}  // namespace reel
