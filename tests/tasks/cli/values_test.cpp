// Values, frames and grammars, from the command line.

#include <fstream>

#include "tasks/cli/cli_fixture.h"

namespace reel {
namespace {

using testing::Not;

class ValuesCli : public Cli {
 protected:
  ValuesCli() {
    std::ofstream file(dir / "log.jsonl");
    for (const auto& [people, count] : {std::pair{"two", 2}, {"4", 4}, {"six", 6}, {"3", 3}}) {
      for (const auto& [day, date] : {std::pair{"tomorrow", 16}, {"friday", 18}, {"today", 15}}) {
        for (const auto& [city, id] : {std::pair{"nyc", "c1"}, {"rome", "c2"}, {"oslo", "c3"}}) {
          file << fmt::format(
              R"({{"text": "table for {} in {} by {}", "now": "2022-03-15T09:00", "entities": [{{"entity": "day", )"
              R"("value": "2022-03-{}"}}, {{"entity": "city", "value": "{}"}}, {{"entity": "people", "value": {}}}]}})"
              "\n",
              people, city, day, date, id, count);
        }
      }
    }
  }
};

TEST_F(ValuesCli, DatesAreNotScoredAgainstTheClock) {
  const auto write = [&](const char* name, std::string_view said) {
    dir.write(name, fmt::format(R"({{"text": "on {}", "entities": [{{"entity": "day", "start": 3, )"
                                R"("end": {}, "value": "2022-06-03"}}]}})",
                                said, 3 + said.size()));
  };
  write("vague.jsonl", "june 3");
  write("exact.jsonl", "june 3 2022");
  ASSERT_EQ(shell("reel train exact.jsonl -o model --epochs 1 --hidden 4").status, 0);
  const Result vague = shell("reel eval model vague.jsonl --json");
  EXPECT_THAT(vague.out, testing::AllOf(HasSubstr("slot_f1"), Not(HasSubstr("value_accuracy"))));
  EXPECT_THAT(vague.err, HasSubstr("--now"));
  for (const std::string data : {"vague.jsonl --now 2022-03-15T09:00", "exact.jsonl"})
    EXPECT_THAT(shell("reel eval model --json " + data).out, HasSubstr(R"("value_accuracy":1.0)"));
}

TEST_F(ValuesCli, LearnsSpansAndValuesFromFrames) {
  const Result trained =
      shell("reel train log.jsonl --weak --aligned tags.jsonl -o model --epochs 40 --hidden 16");
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_THAT(trained.err, HasSubstr("reading values: day=date people=number;"));
  const std::string answer =
      shell("reel predict model 'table for 5 in nyc by tomorrow' --now 2024-02-28").out;
  EXPECT_THAT(answer, ContainsRegex(R"("start":10,"end":11,"value":"5",[^{]*"canonical":5)"));
  EXPECT_THAT(answer, HasSubstr(R"("start":15,"end":18,"value":"c1")"));
  EXPECT_THAT(
      answer,
      ContainsRegex(R"("value":"2024-02-29",[^{]*"canonical":."day":29,"month":2,"year":2024)"));

  const std::string of_frames = shell("reel eval model log.jsonl --json").out;
  EXPECT_THAT(of_frames, HasSubstr(R"("frame_f1":1.0)"));
  EXPECT_THAT(of_frames, Not(HasSubstr("slot_f1")));
  EXPECT_THAT(shell("reel eval model tags.jsonl --json").out, HasSubstr(R"("value_accuracy":1.0)"));
  // A third of the 36 dates are now wrong, of 72 values.
  const std::string wrong =
      shell("sed s/03-16/03-17/ tags.jsonl > wrong.jsonl; reel eval model wrong.jsonl").out;
  EXPECT_THAT(wrong, ContainsRegex("value_accuracy +83.33"));
  EXPECT_THAT(wrong, ContainsRegex("frame_f1 +88.89"));
  EXPECT_THAT(wrong, HasSubstr("[tomorrow](day)"));
}

TEST_F(ValuesCli, TheLocalClockIsTheDefault) {
  ASSERT_EQ(shell("reel train log.jsonl --weak -o model --epochs 40 --hidden 16").status, 0);
  for (const char* zone : {"AAA-13", "BBB+12"}) {
    const std::vector lines =
        lines_of(shell(fmt::format("export TZ={}; date +%F; reel predict model 'table for 4 in "
                                   "rome by today'; date +%F",
                                   zone))
                     .out);
    ASSERT_EQ(lines.size(), 3);
    EXPECT_THAT(lines[1], testing::AnyOf(HasSubstr(lines[0]), HasSubstr(lines[2])));
  }
}

TEST_F(ValuesCli, GrammarCountsTemplatesAndValues) {
  const std::string text = shell("reel grammar log.jsonl --weak --top 2").out;
  EXPECT_THAT(text, HasSubstr("100.0%     36  table for {people} in {city} by {day}\n"));
  EXPECT_THAT(text, HasSubstr("33.3%     12  c1 <- nyc\n"));
  EXPECT_THAT(text, HasSubstr("50.0%     18  (2 more)\n"));
  EXPECT_THAT(shell("reel grammar log.jsonl --weak --json").out,
              HasSubstr(R"({"value":"2","count":9,"probability":0.25,"phrases":[{"phrase":"two")"));
}

TEST_F(ValuesCli, FramesSurviveConversion) {
  ASSERT_EQ(shell("reel convert log.jsonl -o a.json && reel convert a.json -o b.jsonl && reel "
                  "convert log.jsonl -o c.jsonl && cmp b.jsonl c.jsonl")
                .status,
            0);
  EXPECT_THAT(contents(dir / "b.jsonl"), HasSubstr(R"({"entity": "city", "value": "c1"})"));
}

TEST_F(ValuesCli, AListIsItsItemsAndAnEmptyValueIsNone) {
  dir.write(
      "pizza.jsonl",
      R"({"text": "ham and olives", "entities": [{"entity": "top", "value": ["olives", "ham"]}, {"entity": "size", "value": null}]})");
  const Result result = shell("reel grammar pizza.jsonl --weak");
  EXPECT_THAT(result.out, HasSubstr("{top} and {top}"));
  EXPECT_THAT(result.err, HasSubstr("pizza.jsonl:1: passed over a slot with an empty value"));
}

TEST_F(ValuesCli, WrongCallsNameTheirCause) {
  expect_failure("reel train log.jsonl -o model", 1,
                 "log.jsonl:1: an entity has no \"start\" and \"end\"; --weak");
  expect_failure("reel train log.jsonl --weak -o model --aligned log.jsonl", 1,
                 "one of the files to read");
  expect_failure("reel train log.jsonl --weak -o model --slot-type town=name", 1,
                 "slots are: city, day, people");
  expect_failure("reel train log.jsonl --weak -o model --slot-type city=town", 2,
                 "one of number, date");
  expect_failure("reel predict model x --now 2022-02-30T09:00", 2, "such as 2022-03-15T09:00");
  expect_failure(
      R"(echo '{"text": "a", "entities": [{"entity": "b"}]}' > bad.jsonl; reel stats bad.jsonl)", 1,
      "bad.jsonl:1: the entity has neither");
}

}  // namespace
}  // namespace reel
