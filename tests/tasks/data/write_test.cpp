#include <reel/tasks/data/write.h>

#include <fstream>
#include <iterator>

#include "reader_fixture.h"
#include "support/checks.h"

namespace reel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Write : public ReaderFixture {
 protected:
  std::vector<std::string> write(const Dataset& data, const std::string& name,
                                 const std::string& format = "") {
    return write_dataset(data, dir / name, format);
  }

  std::string bytes_of(const std::string& name) {
    std::ifstream file(dir / name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const Dataset rich = {
      .examples = {{.text = "to ny\nat 5pm",
                    .intents = {"a", "b"},
                    .spans = {{3, 5, "city", "to", "1", "New York"}, {9, 10, "n", "", "", "", "5"}},
                    .tagged = true}},
      .hints = {.synonyms = {{"city", "nyc", "New York"}},
                .lists = {{"city", {"New York", "nyc"}}},
                .patterns = {{"zip", "\\d{5}"}}}};
};

TEST_F(Write, AwkwardTextReadsBackFromEveryFormat) {
  const std::vector<std::string> texts = {"[sic] (a) {b} x", R"("so", he said; 'no' \n x)",
                                          "key: value # x",  "- - x",
                                          "=1+1 x",          "'=1 x",
                                          "@me x",           "👍🏽 x",
                                          "明天去 大阪 x",   "# x",
                                          "| > & * ! % x"};
  const std::vector<std::string> intents = {"yes", "null",  "007", "+7",  "-7",           "a:b",
                                            "问",  "\"q\"", "~",   "x,y", "faq/long_name"};
  for (const std::string& format : writable_format_names()) {
    SCOPED_TRACE(format);
    const bool has_slots = format != "csv" && format != "tsv" && format != "fasttext";
    Dataset data;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const auto end = static_cast<int>(code_points(texts[i]).size());
      Example& example = data.examples.emplace_back(Example{.text = texts[i], .tagged = has_slots});
      if (format != "conll") example.intents = {intents[i]};
      if (has_slots) example.spans = {{end - 1, end, intents[i]}};
    }
    EXPECT_THAT(write(data, format, format), IsEmpty());
    const std::vector<Example> back = examples(format);
    ASSERT_EQ(back.size(), texts.size());
    for (std::size_t i = 0; i < back.size(); ++i) {
      EXPECT_EQ(back[i].text, texts[i]);
      EXPECT_EQ(back[i].intents, data.examples[i].intents);
      EXPECT_EQ(back[i].spans, data.examples[i].spans);
    }
  }
  EXPECT_THAT(warnings, testing::Each(HasSubstr("read brackets as text")));
}

TEST_F(Write, TablesNeverHoldAFormula) {
  write({{{"=A1", {"+7"}}, {"-x, y", {"-1"}}, {"'@a\nb", {"'x"}}}}, "a.csv");
  EXPECT_EQ(bytes_of("a.csv"), "text,label\n'=A1,'+7\n\"'-x, y\",-1\n\"''@a\nb\",'x\n");
  EXPECT_EQ(read("a.csv"), "+7: =A1\n-1: -x, y\n'x: '@a\nb");
}

TEST_F(Write, EachLossIsCounted) {
  EXPECT_THAT(write(rich, "a.csv"), ElementsAre(HasSubstr("several intents, joined by +"),
                                                "csv cannot hold slots, left out: 2",
                                                "csv cannot hold synonyms, left out: 1",
                                                "csv cannot hold lookup lists, left out: 1",
                                                "csv cannot hold patterns, left out: 1"));
  const std::vector<std::string> conll = write(rich, "a.conll");
  for (const char* loss :
       {"intents", "roles", "groups", "canonical", "line breaks", "inside words"}) {
    EXPECT_THAT(conll, Contains(HasSubstr(loss)));
  }
  EXPECT_EQ(read("a.conll"), "to [ny](city) at [5](n) pm");
  options.multi_label = true;
  EXPECT_EQ(read("a.csv"), "a: b: to ny\nat 5pm");
}

TEST_F(Write, RichFormatsKeepDetailsAndHints) {
  EXPECT_EQ(write(rich, "a.jsonl.gz").size(), 3);
  EXPECT_TRUE(bytes_of("a.jsonl.gz").starts_with("\x1F\x8B"));
  EXPECT_EQ(examples("a.jsonl.gz")[0].spans, rich.examples[0].spans);
  for (const char* name : {"a.yml", "a.json"}) {
    EXPECT_THAT(write(rich, name), Contains(HasSubstr("now hold for any: 1")));
    EXPECT_EQ(examples(name)[0].spans[0], rich.examples[0].spans[0]);
    EXPECT_EQ(hints(name), ": nyc = New York\ncity: New York|nyc\nzip ~ \\d{5}\n");
  }
  write(rich, "a.json", "snips");
  EXPECT_EQ(hints("a.json"), "city: nyc = New York\ncity: New York|nyc\n");
  write(rich, "a.json", "nlupp");
  EXPECT_EQ(examples("a.json")[0].spans[1].canonical, "5");
}

TEST_F(Write, WhatWouldBeMisreadIsLeftOut) {
  const Dataset data{
      {{"see [a](b)", {"x"}}, {"[a]{", {"x"}}, {"none"}, {" hi ", {"x"}, {{1, 3, "w"}}, true}}};
  const std::vector<std::string> losses = write(data, "a.yml");
  EXPECT_THAT(losses, Contains(HasSubstr("misread, left out: 2")));
  EXPECT_THAT(losses, Contains(HasSubstr("no intent, left out: 1")));
  EXPECT_EQ(read("a.yml"), "x: [hi](w)");
}

TEST_F(Write, AFolderKeepsNothingOfEarlierData) {
  write(rich, "d/");
  EXPECT_EQ(read("d"), "a#b: to [ny](city) at [5](n) pm");
  write({{{"hi", {"x"}}}}, "d");
  EXPECT_EQ(read("d"), "x: hi");
}

TEST_F(Write, AFailureLeavesTheOldFile) {
  dir.write("a.conll", "old");
  EXPECT_REFUSED(write({{{"hi", {"x"}}}}, "a.conll"), "there is nothing to write");
  EXPECT_REFUSED(write(rich, "a.conll", "clinc"), "--to takes seq");
  EXPECT_REFUSED(write({{{"hi", {}, {{0, 3, "x"}}, true}}}, "a.conll"), "outside the text");
  EXPECT_EQ(bytes_of("a.conll"), "old");
  EXPECT_REFUSED(write(rich, "a.xyz"), "its ending names no format");
  EXPECT_REFUSED(write(rich, "missing/a.csv"), "cannot write");
}

}  // namespace
}  // namespace reel
