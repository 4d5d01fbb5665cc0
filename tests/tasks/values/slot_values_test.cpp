#include "slots/slot_values.h"

#include <gmock/gmock.h>

#include "values/given.h"

namespace reel {
namespace {

Moment tuesday() { return parse_moment("2022-03-15T09:00").value_or(Moment()); }

/// One whose whole text is a span of the slot "x".
Example lone(const std::string& text, const std::string& value, const std::string& canonical = "",
             std::optional<Moment> now = tuesday()) {
  return {.text = text,
          .spans = {{.end = static_cast<int>(text.size()),
                     .label = "x",
                     .value = value,
                     .canonical = canonical}},
          .tagged = true,
          .now = now};
}

/// By a model that has been through its file.
Span resolved(const std::vector<Example>& examples, const std::string& text,
              const Hints& hints = {}, Moment now = tuesday()) {
  std::vector<Span> spans = lone(text, "").spans;
  SlotValues::from_json(SlotValues::learn(examples, hints).to_json()).resolve(text, spans, now);
  return spans[0];
}

TEST(SlotValues, ATypeIsLearnedFromTheValuesOrGiven) {
  EXPECT_EQ(resolved({lone("two", "", "2")}, "seven").canonical, "7");
  EXPECT_EQ(resolved({lone("7 pm", "", R"({"hour":19,"minute":0})")}, "seven").canonical,
            R"({"hour":7,"minute":0})");
  EXPECT_EQ(resolved({lone("Ann", "", R"("Ann")")}, "Bo \"B\"").canonical, R"("Bo \"B\"")");
  EXPECT_EQ(resolved({lone("two", "")}, "seven").canonical, "");
  const Span declared =
      resolved({lone("two", "")}, "seven", {.value_types = {{"x", ValueType::number}}});
  EXPECT_EQ(declared.canonical, "7");
  EXPECT_EQ(declared.value, "seven");
}

TEST(SlotValues, NumbersThatAreIdsAreRememberedAndNotRead) {
  const std::vector examples = {lone("Oslo", "17", "17"), lone("Rome", "4", "4"),
                                lone("Pier 4", "4", "4")};
  EXPECT_EQ(resolved(examples, "OSLO").canonical, "17");
  EXPECT_EQ(resolved(examples, "Pier 9").canonical, "");
}

TEST(SlotValues, APlainlySpeltDateIsReadAnewAndNotRemembered) {
  const std::vector examples = {lone("tomorrow", "2022-03-16"), lone("payday", "2022-03-25")};
  const Moment later = tuesday() + std::chrono::days(100);
  EXPECT_EQ(resolved(examples, "tomorrow", {}, later).value, "2022-06-24");
  EXPECT_EQ(resolved(examples, "payday", {}, later).value, "payday");
  EXPECT_EQ(resolved({lone("tomorrow", "2022-03-16"), lone("payday", "2022-03-25"),
                      lone("rent day", "2022-04-01")},
                     "tomorrow", {}, later)
                .value,
            "2022-06-24");
}

TEST(SlotValues, ConventionsFollowTheData) {
  EXPECT_EQ(resolved({lone("May 1", "2021-05-01")}, "June 2").value, "2021-06-02");
  EXPECT_EQ(resolved({lone("May 1", "2022-05-01")}, "Jan 2").value, "2023-01-02");
  const std::vector american = {lone("4/25/2020", "2020-04-25")};
  EXPECT_EQ(resolved(american, "1/2/2020").value, "2020-01-02");
  EXPECT_EQ(resolved(american, "1/2/2020", {.day_first = true}).value, "2020-02-01");
}

TEST(SlotValues, UndatedExamplesTeachOnlyIfTheyShowTheirMoment) {
  std::vector examples = {lone("May 1", "2021-05-01", "", std::nullopt)};
  EXPECT_EQ(resolved(examples, "June 2").value, "2022-06-02");
  examples.push_back(lone("yesterday", "2021-08-09", "", std::nullopt));
  EXPECT_EQ(moment_of(examples), parse_moment("2021-08-10"));
  EXPECT_EQ(resolved(examples, "Dec 2", {}, tuesday()).value, "2021-12-02");
}

}  // namespace
}  // namespace reel
