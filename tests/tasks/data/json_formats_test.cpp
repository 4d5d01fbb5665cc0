#include <reel/tasks/json.h>

#include "reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

using JsonFormats = ReaderFixture;

TEST_F(JsonFormats, LinesNameTheirIntentsInSeveralWays) {
  EXPECT_EQ(write_and_read("a.jsonl", R"({"text": "a", "intent": "x"}

{"Text": "b", "label": 7}
{"text": "c d", "intents": ["x", {"name": "y"}], "intent": "x", "entities": [[2, 3, "n"]]}
{"text": "e", "intents": []})"),
            "x: a\n7: b\nx: y: c [d](n)\ne");
  const std::vector<Example> all = examples("a.jsonl");
  EXPECT_THAT(all[1].place, EndsWith("a.jsonl:3"));
  EXPECT_FALSE(all[0].tagged || all[0].has_intent_set);
  EXPECT_TRUE(all[2].tagged && all[3].has_intent_set);
  EXPECT_EQ(write_and_read("a.json", R"([{"query": "a", "category": "x"}])"), "x: a");
  EXPECT_THAT(write_and_read("a.json", R"({"q": "a", "k": "x"})"), HasSubstr("--text-column"));
  options.text_column = "q";
  EXPECT_THAT(read("a.json"), HasSubstr("--label-column"));
  options.label_column = "k";
  EXPECT_EQ(read("a.json"), "x: a");
}

TEST_F(JsonFormats, PredictionsReadBack) {
  const Prediction taxi{.text = "🚕 to Zürich",
                        .ranking = {{"taxi", 0.9}, {"bus", 0.1}},
                        .entities = {{{5, 11, "city"}, "Zürich", 0.9}}};
  dir.write("a.jsonl", to_json(taxi) + '\n' + to_json(Prediction{}) + '\n');
  EXPECT_EQ(read("a.jsonl"), "taxi: 🚕 to [Zürich](city)");
  EXPECT_THAT(warnings,
              testing::Contains(StartsWith("a.jsonl:2: passed over an example with no text")));
  EXPECT_THAT(examples("a.jsonl")[0].spans, ElementsAre(Span{5, 11, "city"}));
}

TEST_F(JsonFormats, AMistakeGetsItsLine) {
  const auto second = [&](const std::string& line) {
    return write_and_read("a.jsonl", "{\"text\": \"a\", \"label\": \"x\"}\n" + line + "\n");
  };
  EXPECT_THAT(second("{'text': 1}"), StartsWith("error: a.jsonl:2: not valid JSON"));
  EXPECT_THAT(second(R"({"text": "a")"), StartsWith("error: a.jsonl:2: not valid JSON"));
  EXPECT_EQ(second(R"({"label": "x"})"), "error: a.jsonl:2: has no \"text\"");
  EXPECT_EQ(second(R"({"text": []})"),
            "error: a.jsonl:2: expected text for \"text\", but found a list");
  EXPECT_THAT(second(R"({"text": "é", "entities": [[0, 2, "x"]]})"),
              HasSubstr(":2: the span from 0 to 2"));
  EXPECT_THAT(second(std::string(100'000, '[')), HasSubstr(":2: is nested more than 100 deep"));
}

TEST_F(JsonFormats, LabelsThatLookAlikeGetAWarning) {
  write_and_read("a.jsonl", R"({"text": "hi", "intent": "go"}
{"text": "now", "intent": "Go"})");
  EXPECT_THAT(warnings, ElementsAre(StartsWith(R"(a.jsonl:2: "Go" and "go" look alike)")));
}

TEST_F(JsonFormats, OffsetsThatCountUtf16AreRefused) {
  EXPECT_THAT(
      write_and_read(
          "a.jsonl",
          R"({"text": "🚕 Oslo now", "entities": [{"start": 3, "end": 7, "entity": "c", "value": "Oslo"}]})"),
      StartsWith("error: a.jsonl:1: the offsets 3 to 7 just miss their value, Oslo"));
}

TEST_F(JsonFormats, Snips) {
  EXPECT_EQ(write_and_read("a.json", R"({"intents": {"fly": {"utterances": [{"data": [
    {"text": "从"}, {"text": "ny ", "entity": "city", "slot_name": "from"},
    {"text": "Oslo", "entity": "city", "slot_name": "to"}, {"text": "'s"}]}]}},
    "entities": {"snips/datetime": {}, "city": {"data": [{"value": "NYC", "synonyms": ["ny"]}]},
      "pet": {"use_synonyms": false, "data": [{"value": "cat", "synonyms": ["puss"]}]}}})"),
            "fly: 从[ny](from) [Oslo](to)'s");
  EXPECT_EQ(hints("a.json"),
            "from: ny = NYC\nto: ny = NYC\nfrom: NYC|ny\nto: NYC|ny\npet: cat|puss\n");
}

TEST_F(JsonFormats, NluPlusPlus) {
  dir.write("d/ontology.json", R"({"intents": {"a": {"description": "?"}}, "slots": {}})");
  dir.write("d/fold0.json", R"([{"text": "hm"},
    {"text": "only today 2x", "intents": ["a", "b"], "slots": {
      "n": {"text": "2", "span": [11, 12], "value": 2},
      "date": {"text": "today", "span": [5, 10], "value": {"day": 15}},
      "date_period": {"text": "only today", "span": [0, 10], "values": {"days": 1}}}}])");
  EXPECT_EQ(read("d"), "hm\na: b: [only today](date_period) [2](n)x");
  EXPECT_THAT(warnings, ElementsAre(StartsWith("d/fold0.json:2: of two spans that overlap"),
                                    StartsWith("passed over d/ontology.json: is an ontology")));
  const std::vector<Example> all = examples("d");
  EXPECT_TRUE(all[0].tagged && all[0].has_intent_set);
  EXPECT_EQ(all[1].spans[0].canonical, R"({"days":1})");
  EXPECT_EQ(all[1].spans[1].canonical, "2");
  EXPECT_THAT(write_and_read("a.json",
                             R"([{"text": "ab", "slots": {"n": {"text": "b", "span": [0, 1]}}}])"),
              HasSubstr("a.json:1: the slot's text is \"b\""));
}

TEST_F(JsonFormats, ClincGivesOneSplitWithItsOutOfScopePart) {
  EXPECT_EQ(write_and_read("a.json", R"({"oos_val": [["a", "oos"]], "val": [["b", "x"]],
    "train": [["c", "x"]], "oos_train": [["d", "oos"]], "test": [["e", "x"]]})"),
            "x: c");
  EXPECT_THAT(warnings, ElementsAre(StartsWith("a.json: took the split train, 1 of 5 examples")));
  options.usual_split = "test";
  EXPECT_EQ(read("a.json"), "x: e");
  options.usual_split = "";
  EXPECT_EQ(examples("a.json").size(), 5);
  for (const char* split : {"dev", "val", "validation"}) {
    options.split = split;
    EXPECT_EQ(read("a.json"), "x: b");
  }
  options.split = "oos_val";
  EXPECT_EQ(read("a.json"), "nlu_fallback: a");
  options.split = "x";
  EXPECT_EQ(read("a.json"),
            "error: a.json: has no split \"x\"; --split picks one of oos_val, val, train, "
            "oos_train, test");
}

TEST_F(JsonFormats, Massive) {
  const auto row = [](const char* partition, const char* text, const char* annotated) {
    return fmt::format(R"({{"partition": "{}", "intent": "i", "utt": "{}", "annot_utt": "{}"}})",
                       partition, text, annotated) +
           '\n';
  };
  const std::string dev = row("dev", "来自家明的 7:30", "来自 [person : 家明] 的 [time : 7:30]");
  const std::string test = row("test", "a [b] c", "a [b] [x : c]");
  EXPECT_EQ(write_and_read("a.jsonl", dev), "i: 来自[家明](person)的 [7:30](time)");
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_THAT(write_and_read("a.jsonl", dev + test), HasSubstr("has no split \"train\""));
  EXPECT_THAT(write_and_read("a.jsonl", test), HasSubstr("holds only test rows"));
  options.usual_split = "test";
  EXPECT_EQ(read("a.jsonl"), "i: a [b] [c](x)");
  EXPECT_EQ(write_and_read("a.jsonl", row("dev", "other", "[x : c]")), "i: [c](x)");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("utt and annot_utt differ")));
}

}  // namespace
}  // namespace reel
