#include "tasks/cli/cli_fixture.h"

namespace reel {
namespace {

TEST_F(Cli, ConvertSaysWhatIsLostAndStatsCountsWhatIsLeft) {
  const Result converted = shell("reel convert train -o train.csv");
  EXPECT_EQ(converted.status, 0);
  EXPECT_THAT(converted.err, HasSubstr("csv cannot hold slots"));
  EXPECT_THAT(shell("reel stats train.csv --json").out,
              AllOf(StartsWith(R"({"examples":560,"intents":{"add_to_list":70,)"),
                    HasSubstr(R"("slots":{})")));
  EXPECT_THAT(shell("reel stats train").out, ContainsRegex("city +41\n"));
  expect_failure("reel convert train.csv -o train.csv", 1, "one of the files to read");
  expect_failure("reel convert train -o train --to seq", 1, "one of the files to read");
}

TEST_F(Cli, EachCommandTakesItsOwnSplit) {
  dir.write("all.json",
            R"({"train": [["hi there", "greet"], ["bye now", "leave"]], "val": [["hi", "greet"]],
    "test": [["bye", "leave"], ["hi", "greet"], ["now", "leave"]], "oos_test": [["qwzx", "oos"]]})");
  EXPECT_THAT(shell("reel train all.json --dev all.json -o model --epochs 1").err,
              HasSubstr("2 examples"));
  EXPECT_THAT(shell("reel eval model all.json --json").out, StartsWith(R"({"examples":3,)"));
  EXPECT_THAT(shell("reel eval model all.json --split oos_test --json").out,
              HasSubstr(R"("fallback_rate":1.0,"out_of_scope_recall":1.0)"));
}

TEST_F(Cli, ReportsShowUsersTextAsText) {
  ASSERT_EQ(train("--dev test --report trained.html").status, 0);
  EXPECT_THAT(contents(dir / "trained.html"), HasSubstr("slot_f1, dev"));
  dir.write("odd.csv", "text,label\nplay <script>jazz\033[2J,<b>odd</b>\n");
  const Result result = shell("reel eval model odd.csv --report page.html");
  EXPECT_THAT(result.out, AllOf(HasSubstr("The most confident mistakes"), HasSubstr("jazz\\x1b")));
  EXPECT_THAT(
      contents(dir / "page.html"),
      AllOf(HasSubstr("confusion-matrix"), HasSubstr("Learning curves"), HasSubstr("Reliability"),
            HasSubstr("&lt;script&gt;"), Not(ContainsRegex("<script|<b>"))));
}

TEST_F(Cli, TunePrintsACommandThatTrainsTheSameModel) {
  const Result result = shell(R"(ln -s test "it's"
    reel tune "it's" -o 'my model' --epochs 2 --hidden 8 --multi-label --seed 3 --minutes 0.01 >command &&
    mv 'my model' tuned && . ./command && cmp tuned 'my model' && cat command)");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, StartsWith("reel train --optimizer "));
}

TEST_F(Cli, CrossvalGivesTheMeanOfItsRuns) {
  const Result result = shell("reel crossval test --folds 2 --epochs 1 --hidden 8 --json");
  EXPECT_THAT(result.out, AllOf(StartsWith(R"({"examples":140,"intent_accuracy":0.)"),
                                HasSubstr(R"("runs":[{)")));
  expect_failure("reel crossval test --protocol 7-fold", 2, "20-fold");
}

}  // namespace
}  // namespace reel
