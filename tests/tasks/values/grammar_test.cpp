#include <gmock/gmock.h>
#include <reel/tasks/values/value.h>

#include <random>

#include "values/given.h"

namespace reel {
namespace {

using testing::ElementsAre;
using Cases = std::initializer_list<std::pair<const char*, const char*>>;

Moment at(const char* text) { return parse_moment(text).value_or(Moment()); }
Moment tuesday() { return at("2022-03-15T09:00"); }

/// Numbers, dates and times are given in their plain spelling, and "" is no value.
void expect_values(ValueType type, Cases cases, const Conventions& conventions = {},
                   Moment now = tuesday()) {
  for (const auto& [text, wanted] : cases) {
    const std::string value = read_value(type, text, now, conventions);
    EXPECT_EQ(type <= ValueType::time ? plain_spelling(value) : value, wanted) << text;
  }
}

std::vector<std::string> in_context(ValueType type, Cases before_and_text,
                                    const Conventions& conventions = {}) {
  std::vector<Mention> mentions;
  std::string sentence;
  for (const auto& [before, text] : before_and_text) {
    mentions.push_back({type, text, before});
    sentence.append(before).append(text);
  }
  std::vector<std::string> values = read_values(sentence, mentions, tuesday(), conventions);
  for (std::string& value : values) value = plain_spelling(value);
  return values;
}

void expect_ends(ValueType type, const char* text, const char* from, const char* to) {
  EXPECT_EQ(
      read_value(type, text, tuesday()),
      R"({"type":"absolute","from":)" + json_of_plain(from) + R"(,"to":)" + json_of_plain(to) + "}")
      << text;
}

TEST(Values, Numbers) {
  expect_values(ValueType::number, {{"7", "7"},
                                    {"１２", "12"},
                                    {"Twenty-Five", "25"},
                                    {"a hundred and five", "105"},
                                    {"two million three hundred thousand and one", "2300001"},
                                    {"1,200.50", "1200.5"},
                                    {"1.1k", "1100"},
                                    {"half a dozen", "6"},
                                    {"three point one four", "3.14"},
                                    {"two and a half", "2.5"},
                                    {"minus five", "-5"},
                                    {"twenty first", "21"},
                                    {"none", "0"},
                                    {"", ""},
                                    {"banana", ""},
                                    {"3 or 4", ""},
                                    {"1,5", ""},
                                    {"2-3", ""},
                                    {"over 5", ""},
                                    {"a few", ""},
                                    {"one two", ""},
                                    {"a quarter of a million", ""},
                                    {"two thirds", ""},
                                    {"5m", ""},
                                    {"12345678901234567890", ""}});
}

TEST(Values, CountsOfPeopleAndThings) {
  expect_values(ValueType::number, {{"my wife and I", "2"},
                                    {"our son and 4 daughters", "5"},
                                    {"a double room", "1"},
                                    {"no kids", "0"},
                                    {"a couple", "2"},
                                    {"3 couples", "6"},
                                    {"my 3 year old", "1"},
                                    {"my kids", ""},
                                    {"a room for 2", ""},
                                    {"a room with two beds", ""},
                                    {"a 2 bedroom suite", ""},
                                    {"double rooms", ""},
                                    {"my son's friends", ""}});
}

TEST(Values, Dates) {
  expect_values(ValueType::date, {{"today", "2022-03-15"},
                                  {"the day after tomorrow", "2022-03-17"},
                                  {"a couple of days ago", "2022-03-13"},
                                  {"in two weeks' time", "2022-03-29"},
                                  {"a week from Friday", "2022-03-25"},
                                  {"Tuesday", "2022-03-22"},
                                  {"next Wednesday", "2022-03-23"},
                                  {"last Monday", "2022-03-14"},
                                  {"Saturday last week", "2022-03-12"},
                                  {"the 15th", "2022-03-15"},
                                  {"5th", "2022-04-05"},
                                  {"Feb. 26", "2023-02-26"},
                                  {"29 February", "2024-02-29"},
                                  {"Friday the 18th", "2022-03-18"},
                                  {"May 5 at 10", "2022-05-05"},
                                  {"tomorrow 5pm", "2022-03-16"},
                                  {"5/6/55", "1955-06-05"},
                                  {"15.04.", "2022-04-15"},
                                  {"the twenty-first of May", "2022-05-21"},
                                  {"July 20, nineteen ninety two", "1992-07-20"},
                                  {"9/3/2019", "2019-03-09"},
                                  {"15.03.23", "2023-03-15"},
                                  {"2024-02-29", "2024-02-29"},
                                  {"last May", "2021-05-01"},
                                  {"the end of next month", "2022-04-30"},
                                  {"first Monday of May", "2022-05-02"},
                                  {"New Year’s Eve 2025", "2025-12-31"},
                                  {"Easter", "2022-04-17"},
                                  {"Good Friday 2038", "2038-04-23"},
                                  {"Thanksgiving", "2022-11-24"}});
  expect_values(ValueType::date, {{"in a month", "2024-02-29"}, {"last week", "2024-01-22"}}, {},
                at("2024-01-31"));
}

TEST(Values, ImpossibleAndUnreadableDatesHaveNone) {
  expect_values(ValueType::date, {{"30 February", ""},
                                  {"29 Feb 2023", ""},
                                  {"31st of April", ""},
                                  {"32nd", ""},
                                  {"0/3/2022", ""},
                                  {"4/25/2022", ""},
                                  {"Monday 15 March 2022", ""},
                                  {"someday", ""},
                                  {"Friday 19 March", ""},
                                  {"2 days", ""},
                                  {"3 nights", ""},
                                  {"in a few days", ""},
                                  {"some days ago", ""},
                                  {"in 99999999 days", ""},
                                  {"May June", ""},
                                  {"the", ""},
                                  {"a Friday in May", ""},
                                  {"the 5th next year", ""},
                                  {"in 3 hours", ""}});
}

TEST(Values, ConventionsSettleWhatTheWordsLeaveOpen) {
  expect_values(ValueType::date, {{"Friday the 17th", "2022-06-17"}}, {.far_weekdays = true});
  expect_values(ValueType::date, {{"3/4", "2023-03-04"}, {"4/25/2022", "2022-04-25"}},
                {.day_first = false});
  expect_values(ValueType::date,
                {{"May 1", "2021-05-01"}, {"Friday", "2022-03-11"}, {"next Friday", "2022-03-25"}},
                {Occurrence::previous});
  expect_values(ValueType::date, {{"May 1", "2022-05-01"}, {"Dec 1", "2021-12-01"}},
                {Occurrence::nearest});
  expect_values(ValueType::date, {{"Jan 1", "2022-01-01"}, {"Dec 1", "2022-12-01"}},
                {Occurrence::this_year});
}

TEST(Values, TheRestOfTheSentenceCounts) {
  EXPECT_THAT(in_context(ValueType::time, {{"dinner tonight at ", "8"}}), ElementsAre("20:00"));
  EXPECT_THAT(in_context(ValueType::time, {{"good evening, wake me at ", "8"}}),
              ElementsAre("08:00"));
  const Cases days = {{"from the ", "3rd"}, {" to the ", "6th of January"}};
  EXPECT_THAT(in_context(ValueType::date, days), ElementsAre("2023-01-03", "2023-01-06"));
  EXPECT_THAT(in_context(ValueType::date, days, {.context = false}),
              ElementsAre("2022-04-03", "2023-01-06"));
  EXPECT_THAT(in_context(ValueType::date, {{"arriving ", "Monday"}, {" leaving on ", "Thursday"}}),
              ElementsAre("2022-03-21", "2022-03-24"));
  EXPECT_THAT(in_context(ValueType::date, {{"since ", "November"}}), ElementsAre("2021-11-01"));
  EXPECT_THAT(in_context(ValueType::date, {{"until ", "May"}}), ElementsAre("2022-05-31"));
  EXPECT_THAT(in_context(ValueType::time, {{"between ", "7"}, {" and ", "9 pm"}}),
              ElementsAre("19:00", "21:00"));
}

TEST(Values, Times) {
  expect_values(ValueType::time, {{"25 to 7 p.m.", "18:35"},
                                  {"quarter past five in the afternoon", "17:15"},
                                  {"7", "07:00"},
                                  {"7.30pm", "19:30"},
                                  {"seven oh five", "07:05"},
                                  {"1830", "18:30"},
                                  {"12 am", "00:00"},
                                  {"12:45 PM", "12:45"},
                                  {"ten to midnight", "23:50"},
                                  {"noon", "12:00"},
                                  {"in 2 hours 30", "11:30"},
                                  {"18h", "18:00"},
                                  {"2:10 at night", "02:10"},
                                  {"ten to twelve in the morning", "11:50"},
                                  {"eight o’clock tonight", "20:00"},
                                  {"in half an hour", "09:30"},
                                  {"10 hours ago", "23:00"},
                                  {"25:00", ""},
                                  {"7:60", ""},
                                  {"24:30", ""},
                                  {"13 am", ""},
                                  {"7 5", ""},
                                  {"soon", ""},
                                  {"in 3 days", ""}});
}

TEST(Values, Periods) {
  expect_values(ValueType::date_period, {{"3 nights", R"({"type":"relative","days":3})"},
                                         {"a fortnight", R"({"type":"relative","days":14})"},
                                         {"the 2nd of each month", R"({"type":"periodic"})"},
                                         {"lately", ""},
                                         {"3 night in June", ""},
                                         {"3-5 days", ""},
                                         {"last 5000 years", ""},
                                         {"for days", ""}});
  expect_ends(ValueType::date_period, "2022-03-04", "2022-03-04", "2022-03-04");
  expect_ends(ValueType::date_period, "Q1", "2022-01-01", "2022-03-31");
  expect_ends(ValueType::date_period, "year to date", "2022-01-01", "2022-03-15");
  expect_ends(ValueType::date_period, "last month", "2022-02-01", "2022-02-28");
  expect_ends(ValueType::date_period, "the last 4 days", "2022-03-11", "2022-03-15");
  expect_ends(ValueType::date_period, "this weekend", "2022-03-19", "2022-03-20");
  expect_ends(ValueType::date_period, "28 Dec - 3 Jan", "2022-12-28", "2023-01-03");
  expect_values(ValueType::time_period,
                {{"an hour and a half", R"({"type":"relative","minutes":90})"},
                 {"hours", ""},
                 {"2-3 hours", ""}});
  expect_ends(ValueType::time_period, "last 3 hours", "06:00", "09:00");
  expect_ends(ValueType::time_period, "from 9 to 5", "09:00", "17:00");
}

TEST(Values, Money) {
  expect_values(ValueType::money, {{"£82.55", R"({"amount":82.55,"currency":"GBP"})"},
                                   {"a thousand dollars", R"({"amount":1000,"currency":"USD"})"},
                                   {"5 euros and 20 cents", R"({"amount":5.2,"currency":"EUR"})"},
                                   {"$1.5m CAD", R"({"amount":1500000,"currency":"CAD"})"},
                                   {"50p", R"({"amount":0.5,"currency":"GBP"})"},
                                   {"400", R"({"amount":400,"currency":"ambiguous"})"},
                                   {"£5 USD", ""},
                                   {"1.200,50 €", ""},
                                   {"euros", ""},
                                   {"1.000 euros", ""},
                                   {"twelve ninety-nine", ""},
                                   {"5 apples", ""}});
}

TEST(Values, AnyRunOfItsWordsGivesAWellFormedValueOrNone) {
  const std::vector<std::string> words = {
      "0",     "7",     "31",    "2024", "999999", "2.5",    "3rd",    "twenty", "hundred", "a",
      "half",  "and",   "to",    "past", "next",   "last",   "ago",    "in",     "of",      "the",
      "week",  "years", "hours", "May",  "Friday", "winter", "easter", "end",    "each",    "pm",
      "night", "$",     ":",     "/",    "-",      ".",      "é",      "from",   "now"};
  std::minstd_rand random(1);
  int read = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text;
    for (int i = 0; i <= trial % 5; ++i) text += words[random() % words.size()] + ' ';
    const auto type = static_cast<ValueType>(trial % 6);
    const std::string value = read_value(type, text, tuesday());
    if (value.empty()) continue;
    ++read;
    EXPECT_TRUE(type_of_value(value).has_value()) << text << value;
    if (type == ValueType::date || type == ValueType::time) {
      EXPECT_EQ(json_of_plain(plain_spelling(value)), value) << text;
    }
  }
  EXPECT_GT(read, 1'000);
}

TEST(Values, Moments) {
  for (const char* text : {"2022-03-15T09:00", "2022-03-15 09:00:59.5", "2022-03-15T09:00:00+01:00",
                           "2022-03-15T09:00Z"})
    EXPECT_EQ(to_string(at(text)), "2022-03-15T09:00") << text;
  for (const char* text : {"", "2022-02-30", "15-03-22", "2022-03-15T25:00", "2022-03-15T09:00 pm"})
    EXPECT_FALSE(parse_moment(text).has_value()) << text;
}

}  // namespace
}  // namespace reel
