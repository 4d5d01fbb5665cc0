#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/score/scores.h>

namespace reel {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::Optional;

constexpr Scored kBoth = {.intents = true, .slots = true};

class ScoresTest : public testing::Test {
 protected:
  std::vector<Example> gold = {
      {"to New York", {"fly"}, {{3, 11, "city"}}, true},
      {"to Oslo today", {"fly"}, {{3, 7, "city"}, {8, 13, "day"}}, true},
      {"hello", {"greet"}, {}, true},
      {"bye", {"unseen"}, {}, true},
  };
  std::vector<Answer> answers = {
      {"fly", {{7, 11, "city"}}},
      {"fly", {{8, 13, "day"}, {3, 7, "city"}}},
      {"fly", {}},
      {"stop", {{0, 3, "day"}}},
  };
};

TEST_F(ScoresTest, AllFigures) {
  const Scores scores = score(gold, answers, kBoth);
  EXPECT_EQ(scores.examples, 4);
  EXPECT_THAT(scores.intent_accuracy, Optional(0.5));
  EXPECT_THAT(scores.intent_f1, Optional(DoubleEq(0.8 / 3)));  // "stop" has no gold examples
  EXPECT_THAT(scores.slot_f1, Optional(DoubleEq(4.0 / 7)));
  EXPECT_THAT(scores.sentence_accuracy, Optional(0.25));
  EXPECT_THAT(scores.tag_accuracy, Optional(5.0 / 8));
  EXPECT_THAT(scores.intents,
              ElementsAre(LabelScore{"fly", 2, 3, 2}, LabelScore{"greet", 1, 0, 0},
                          LabelScore{"stop", 0, 1, 0}, LabelScore{"unseen", 1, 0, 0}));
  EXPECT_THAT(scores.slots, ElementsAre(LabelScore{"city", 2, 2, 1}, LabelScore{"day", 1, 2, 1}));
}

TEST_F(ScoresTest, ASideThatTheModelLacksIsAbsent) {
  const Scores intents = score(gold, answers, {.intents = true});
  EXPECT_THAT(intents.intent_accuracy, Optional(0.5));
  EXPECT_FALSE(intents.slot_f1 || intents.sentence_accuracy || intents.tag_accuracy);

  const Scores slots = score(gold, answers, {.slots = true});
  EXPECT_FALSE(slots.intent_accuracy || slots.intent_f1);
  EXPECT_THAT(slots.sentence_accuracy, Optional(0.5));
}

TEST_F(ScoresTest, AnExampleIsLeftOutOfTheSideThatItLacks) {
  gold[2].intents.clear();
  gold[3].tagged = false;
  const Scores scores = score(gold, answers, kBoth);
  EXPECT_EQ(scores.examples, 4);
  EXPECT_THAT(scores.intent_accuracy, Optional(DoubleEq(2.0 / 3)));
  EXPECT_THAT(scores.slot_f1, Optional(DoubleEq(2.0 / 3)));
  EXPECT_THAT(scores.sentence_accuracy, Optional(DoubleEq(2.0 / 3)));
}

TEST_F(ScoresTest, NoSpansOnEitherSideIsPerfect) {
  EXPECT_THAT(score({&gold[2], 1}, {&answers[2], 1}, kBoth).slot_f1, Optional(1.0));
}

TEST_F(ScoresTest, ASpanCountsOnce) {
  answers[0].spans = {{3, 11, "city"}, {3, 11, "city"}};
  EXPECT_THAT(score({gold.data(), 1}, {answers.data(), 1}, kBoth).slots,
              ElementsAre(LabelScore{"city", 1, 2, 1}));
}

TEST_F(ScoresTest, NoExamplesGiveNoFigures) {
  const Scores scores = score({}, {}, kBoth);
  EXPECT_FALSE(scores.intent_accuracy || scores.intent_f1 || scores.slot_f1);
}

TEST_F(ScoresTest, RefusesUnequalCounts) { EXPECT_THROW(score(gold, {}, kBoth), Error); }

TEST(LabelScore, Ratios) {
  const LabelScore row = {.gold = 4, .predicted = 2, .right = 1};
  EXPECT_EQ(row.precision(), 0.5);
  EXPECT_EQ(row.recall(), 0.25);
  EXPECT_DOUBLE_EQ(row.f1(), 1.0 / 3);
  EXPECT_EQ(LabelScore{}.f1(), 0);
}

}  // namespace
}  // namespace reel
