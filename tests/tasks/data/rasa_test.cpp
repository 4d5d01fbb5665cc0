#include "reader_fixture.h"

namespace reel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Rasa : public ReaderFixture {
 protected:
  static std::string item(const std::string& line) {
    return "nlu:\n- intent: a\n  examples: |\n    - " + line + "\n";
  }
  std::string read_yaml(const std::string& bytes) { return write_and_read("a.yml", bytes); }
  std::vector<Span> spans_in(const std::string& line) {
    dir.write("a.yml", item(line));
    return examples("a.yml")[0].spans;
  }
};

TEST_F(Rasa, ReadsEveryKindOfAnnotation) {
  EXPECT_THAT(spans_in("🚕 to [Zürich](city)"), ElementsAre(Span{5, 11, "city"}));
  EXPECT_THAT(spans_in("[noon](time:12:00)"), ElementsAre(Span{0, 4, "time", "", "", "12:00"}));
  EXPECT_THAT(spans_in(R"([ny]{"entity": "city", "role": "to", "group": 1, "value": "N}Y"}!)"),
              ElementsAre(Span{0, 2, "city", "to", "1", "N}Y"}));
  EXPECT_THAT(spans_in("明天去[大阪](city)[5](n)kg"),
              ElementsAre(Span{3, 5, "city"}, Span{5, 6, "n"}));
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_THAT(spans_in(R"([ny][{"entity": "city"}, {"entity": "state"}])"),
              ElementsAre(Span{0, 2, "city"}));
  EXPECT_THAT(warnings, ElementsAre(StartsWith("a.yml:4: of two spans that overlap")));
}

TEST_F(Rasa, OtherBracketsAreText) {
  EXPECT_THAT(spans_in("a[0][1] [sic] ] ([x]) [[Oslo](city)]"), ElementsAre(Span{23, 27, "city"}));
  EXPECT_THAT(spans_in("[Oslo](city"), testing::IsEmpty());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("read brackets as text")));
}

TEST_F(Rasa, ReadsBothFormsOfExamplesAndHints) {
  EXPECT_EQ(read_yaml(R"(version: "3.1"
nlu:
- intent: yes
  examples: |
    - oui: é #1

    - - ok
- intent: faq/x+no
  examples:
  - text: |
      [Oslo](city)
    metadata: {mood: calm}
- synonym: New York
  examples: |
    - ny
- lookup: city
  examples: |
    - Oslo
    - [Rome](x)
- regex: zip
  examples: |
    - \d{5}
)"),
            "yes: oui: é #1\nyes: - ok\nfaq/x+no: [Oslo](city)");
  EXPECT_EQ(hints("a.yml"), ": ny = New York\ncity: Oslo|[Rome](x)\nzip ~ \\d{5}\n");
  EXPECT_THAT(examples("a.yml")[1].place, EndsWith("a.yml:7"));
  EXPECT_THAT(dataset("a.yml").hints.patterns[0].place, EndsWith("a.yml:22"));
  EXPECT_TRUE(examples("a.yml")[0].tagged);
  options.multi_label = true;
  EXPECT_THAT(examples("a.yml")[2].intents, ElementsAre("faq/x", "no"));
}

TEST_F(Rasa, HintsAloneCount) {
  EXPECT_THAT(read_yaml("nlu:\n- lookup: c\n  examples: |\n    - Oslo\n"),
              HasSubstr("but no examples"));
  EXPECT_EQ(hints("a.yml"), "c: Oslo\n");
}

TEST_F(Rasa, AMistakeGetsItsLine) {
  const auto error = [](const char* rest) {
    return StartsWith(std::string("error: a.yml:") + rest);
  };
  EXPECT_THAT(read_yaml(item("[x]{entity: y}")), error("4: not valid JSON"));
  EXPECT_THAT(read_yaml(item(R"([x]{"role": "y"})")), error("4: has no \"entity\""));
  EXPECT_THAT(read_yaml(item("x\n    y")), error("5: expected \"- \""));
  EXPECT_THAT(read_yaml(item("x\n  intent: b")), error("5: repeats the key \"intent\""));
  EXPECT_THAT(read_yaml(item("x\n- intnet: b")), error("5: expected intent"));
  EXPECT_THAT(read_yaml("nlu:\n- intent: a\n  examples: >\n    - x\n    - y\n"),
              error("3: `>` joins"));
  EXPECT_THAT(read_yaml("nlu:\n- intent: a: b\n"), error("2: not valid YAML"));
  EXPECT_THAT(read_yaml(",\nnlu:\n"), StartsWith("error: a.yml"));
}

TEST_F(Rasa, AliasesExpandWithinBounds) {
  EXPECT_EQ(read_yaml("nlu:\n- {intent: a, examples: &e [x]}\n- {intent: b, examples: *e}\n"),
            "a: x\nb: x");
  std::string bomb = "nlu:\n- &a0 [x]\n";
  for (int i = 1; i < 60; ++i) bomb += fmt::format("- &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(read_yaml(bomb), HasSubstr("aliases expand"));
  EXPECT_THAT(read_yaml("nlu: &a [*a]\n"), HasSubstr("inside its anchor"));
  EXPECT_THAT(read_yaml("nlu: " + std::string(300, '[') + std::string(300, ']')),
              HasSubstr("nested"));
}

TEST_F(Rasa, AProjectGivesOnlyItsTrainingExamples) {
  dir.write("p/data/nlu.yml", item("hi") + "responses: {}\n");
  const auto others = {"actions",           "config.yml", "data/rules.yml", "data/stories.yml",
                       "data/test_nlu.yml", "domain.yml", "endpoints.yml",  "tests"};
  dir.write("p/actions/table.csv", "text,label\nno,no\n");
  dir.write("p/config.yml", "pipeline: {{ template\n");
  dir.write("p/data/rules.yml", "rules:\n- rule: r\n");
  dir.write("p/data/stories.yml", "stories:\n- steps:\n  - intent: a\n");
  dir.write("p/data/test_nlu.yml", item("no"));
  dir.write("p/domain.yml", "intents:\n- a\n");
  dir.write("p/endpoints.yml", "nlu:\n  url: somewhere\n");
  dir.write("p/tests/nlu.yml", item("no"));
  EXPECT_EQ(read("p"), "a: hi");
  for (const std::string other : others)
    EXPECT_THAT(warnings, Contains(StartsWith("passed over p/" + other)));
  EXPECT_THAT(warnings, Contains(HasSubstr("the section \"responses\"")));
}

TEST_F(Rasa, Json) {
  EXPECT_EQ(write_and_read("a.json", R"({"rasa_nlu_data": {"common_examples": [
    {"text": "🚕 ny or Oslo", "intent": "go", "entities": [
      {"start": 8, "end": 12, "entity": "city", "value": "Oslo"},
      {"start": 2, "end": 5, "entity": "city", "value": "New York"}]}],
    "entity_synonyms": [{"value": "New York", "synonyms": ["nyc"]}],
    "lookup_tables": [{"name": "city", "elements": ["Rome"]}, {"name": "x", "elements": "x.txt"}],
    "regex_features": [{"name": "zip", "pattern": "\\d+"}]}})"),
            "go: 🚕 [ny](city) or [Oslo](city)");
  EXPECT_THAT(warnings, ElementsAre(StartsWith("a.json:6: passed over a lookup table")));
  EXPECT_THAT(examples("a.json")[0].spans,
              ElementsAre(Span{2, 4, "city", "", "", "New York"}, Span{8, 12, "city"}));
  EXPECT_EQ(hints("a.json"), ": nyc = New York\ncity: Rome\nzip ~ \\d+\n");
}

}  // namespace
}  // namespace reel
