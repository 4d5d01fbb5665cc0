// Few examples, several intents, confidences and falling back.

#include <gmock/gmock.h>
#include <malloc.h>
#include <reel/tasks/json.h>

#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<Example> two_by_five() {
  std::vector<Example> examples;
  for (const char* text : {"hi", "hello there", "good morning", "नमस्ते दोस्तों", "👍"})
    examples.push_back({text, {"greet"}});
  for (const char* text : {"bye", "see you later", "good night", "फिर मिलेंगे", "👎"})
    examples.push_back({text, {"leave"}});
  return examples;
}

std::string intent_of(Predictor& predictor, std::string_view text) {
  return predictor.predict(text).ranking.front().name;
}

TEST(Decision, TenExamplesAreAllLearnedAndGibberishFallsBack) {
  Predictor predictor(train_model(Device::cpu(), two_by_five()));
  EXPECT_EQ(predictor.evaluate(two_by_five()).accuracy_with_fallback, 1);
  EXPECT_EQ(intent_of(predictor, "Hello!"), "greet");
  EXPECT_EQ(intent_of(predictor, "👍🏽"), "greet");
  EXPECT_EQ(intent_of(predictor, "see you soon"), "leave");
  for (const char* text : {"qwzx vvkk", "", "   ", "qwzx vvkk!"}) {
    const Prediction prediction = predictor.predict(text);
    ASSERT_EQ(prediction.ranking.size(), 3);
    EXPECT_EQ(prediction.ranking[0].name, "nlu_fallback") << text;
    EXPECT_GE(prediction.ranking[0].confidence, prediction.ranking[1].confidence);
  }
}

TEST(Decision, SignsTellIntentsApart) {
  const std::vector<Example> examples = {
      {"+7", {"up"}}, {"-7", {"down"}}, {"+2", {"up"}}, {"-2", {"down"}}};
  Predictor predictor(train_model(Device::cpu(), examples));
  EXPECT_EQ(predictor.evaluate(examples).accuracy_with_fallback, 1);
  EXPECT_EQ(intent_of(predictor, "-9"), "down");
}

TEST(Decision, AnIntentsNameIsAnExampleOfIt) {
  std::vector<Example> examples = two_by_five();
  examples.push_back({"I want my money back", {"askRefund"}});
  examples.push_back({"return what I paid", {"askRefund"}});
  EXPECT_EQ(
      answer_of(Predictor(train_model(Device::cpu(), examples, {}, small(1))).predict("refund"))
          .intent,
      "askRefund");
}

TEST(Decision, OffTopicTextFallsBackUnlessThatIsTurnedOff) {
  std::vector<Example> off_topic;
  for (const char* text : {"who painted that famous portrait", "explain photosynthesis in plants",
                           "my laptop keyboard is broken", "which planet has rings",
                           "translate this contract", "the stock market crashed"}) {
    off_topic.push_back({text, {"nlu_fallback"}});
  }
  Settings settings = small(10);
  Predictor wary(train_model(Device::cpu(), sample("train"), {}, settings));
  EXPECT_GT(wary.evaluate(off_topic).out_of_scope_recall, 0);
  const Scores scores = wary.evaluate(sample("test"));
  EXPECT_LT(scores.fallback_rate, 0.06);
  EXPECT_LT(scores.calibration_error, 0.08);
  EXPECT_THAT(wary.predict("qwzx vvkk").entities, IsEmpty());

  settings.fallback = 0.1;
  EXPECT_GT(Predictor(train_model(Device::cpu(), sample("train"), {}, settings))
                .evaluate(off_topic)
                .fallback_rate,
            0.8);
  settings.fallback = 0;
  EXPECT_EQ(Predictor(train_model(Device::cpu(), sample("train"), {}, settings))
                .evaluate(off_topic)
                .fallback_rate,
            0);
}

TEST(Decision, CopiesOfTheExamplesDoNotMakeItFallBackMore) {
  std::vector<Example> examples = sample("test");
  for (Example& example : examples) example = {example.text, example.intents};
  const auto rate = [&] {
    return Predictor(train_model(Device::cpu(), examples, {}, small(1)))
        .evaluate(sample("train"))
        .fallback_rate.value_or(1);
  };
  const double once = rate();
  for (int copy = 0; copy < 3; ++copy)
    std::copy_n(std::vector(examples).begin(), 140, std::back_inserter(examples));
  EXPECT_LT(rate(), once + 0.03);
}

TEST(Decision, ExamplesOfWhatIsOutOfScopeAreLearned) {
  std::vector<Example> examples = two_by_five();
  for (const char* text : {"tell me a joke", "a joke please", "good joke"})
    examples.push_back({text, {"nlu_fallback"}});
  const Prediction prediction =
      Predictor(train_model(Device::cpu(), examples)).predict("another joke");
  ASSERT_EQ(prediction.ranking.size(), 3);
  EXPECT_EQ(prediction.ranking[0].name, "nlu_fallback");
}

TEST(Decision, ATextMayHaveAnyNumberOfIntents) {
  const std::vector<std::string> names = {"a1", "a2", "a3"};
  const std::vector<std::string> words = {"cancel", "card", "today"};
  std::vector<Example> examples;
  for (const char* filler : {"please", "well", "so", "hello", "right"}) {
    for (int set = 0; set < 7; ++set) {  // never all three
      Example& example = examples.emplace_back(Example{.text = filler, .has_intent_set = true});
      for (int i = 0; i < 3; ++i) {
        if ((set >> i & 1) == 0) continue;
        example.text.append(" ").append(words[i]);
        example.intents.push_back(names[i]);
      }
    }
  }
  for (const char* preset : {"default", "plain"}) {
    const TempDir dir;
    train_model(Device::cpu(), examples, {}, small(60, preset)).save(dir / "model");
    Predictor predictor(Model::load(dir / "model"));
    EXPECT_EQ(predictor.evaluate(examples).intent_f1, 1) << preset;
    EXPECT_THAT(answer_of(predictor.predict("cancel card today")).intents,
                testing::Optional(testing::UnorderedElementsAreArray(names)));
    EXPECT_THAT(
        to_json(predictor.predict("well please")),
        AllOf(HasSubstr(R"("intent":{"name":"nlu_fallback")"), HasSubstr(R"("intents":[])")));
  }
}

TEST(Decision, OneIntentAloneStillTrainsSlots) {
  std::vector<Example> examples = sample("train");
  for (Example& example : examples) example.intents = {"all"};
  const Scores scores =
      Predictor(train_model(Device::cpu(), examples, {}, small(15))).evaluate(examples);
  EXPECT_GT(scores.slot_f1, 0.8);
  EXPECT_EQ(scores.accuracy_with_fallback, 1);
}

TEST(Decision, OneTextUnderTwoIntentsIsNamedWithBothPlaces) {
  std::vector<Example> examples = two_by_five();
  examples.push_back({.text = "Ciao", .intents = {"greet"}, .place = "a.csv:2"});
  examples.push_back({.text = "ciao", .intents = {"leave"}, .place = "b.csv:9"});
  std::vector<std::string> notes;
  ModelListener listener;
  listener.on_note = [&](const std::string& note) { notes.push_back(note); };
  train_model(Device::cpu(), examples, {}, small(1), listener);
  EXPECT_THAT(notes, ElementsAre(testing::_, AllOf(HasSubstr("a.csv:2"), HasSubstr("b.csv:9"))));
}

TEST(Decision, EveryConfidenceIsAProbability) {
  Predictor predictor(train_model(Device::cpu(), sample("train"), sample("test"), small(5)));
  std::string repeated;
  for (int i = 0; i < 2000; ++i) repeated += "play jazz at 7 ";
  for (const std::string& text :
       {repeated, std::string(5000, 'a'), std::string("?!"), std::string("\u200d")}) {
    const Prediction prediction = predictor.predict(text);
    const auto is_probability = testing::AllOf(testing::Ge(0), testing::Le(1));
    for (const RankedIntent& intent : prediction.ranking)
      EXPECT_THAT(intent.confidence, is_probability);
    for (const Entity& entity : prediction.entities) EXPECT_THAT(entity.confidence, is_probability);
  }
}

TEST(Decision, AMillionUnknownWordsLeaveMemoryFlat) {
  if (mallinfo2().uordblks == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  Settings settings = small(1);
  settings.architecture.embedding = settings.architecture.hidden = 4;
  Predictor predictor(train_model(Device::cpu({.threads = 1}), two_by_five(), {}, settings));
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::size_t warm = 0;
  for (int word = 0; word < 1'000'000;) {
    std::string text;
    for (int i = 0; i < 500; ++i, ++word) {
      for (int shift = 0; shift < 20; shift += 4)
        text += static_cast<char>('a' + (word >> shift & 15));
      text += ' ';
    }
    predictor.predict(text);
    if (word == 10'000) warm = in_use();
  }
  EXPECT_LT(in_use(), warm + 500'000);
}

}  // namespace
}  // namespace reel
