#include <gmock/gmock.h>
#include <reel/tasks/json.h>
#include <reel/tensor/safetensors.h>

#include <thread>

#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class TrainedModel : public testing::Test {
 protected:
  std::vector<std::string> answers(const Model& from) const {
    Predictor predictor(from);
    std::vector<std::string> lines;
    lines.reserve(test.size());
    for (const Example& example : test) lines.push_back(to_json(predictor.predict(example.text)));
    return lines;
  }

  /// The error from loading the model after `change` to its file.
  std::string error_after(const std::function<void(TensorFile&)>& change) const {
    Context context(Device::cpu());
    model.save(dir / "whole");
    TensorFile file = load_safetensors(context, dir / "whole");
    change(file);
    save_safetensors(dir / "model", file);
    try {
      Model::load(dir / "model");
    } catch (const Error& error) {
      return error.what();
    }
    return "it loaded";
  }

  Model model = train_model(Device::cpu(), sample("train"), {}, small(20));
  std::vector<Example> test = sample("test");
  TempDir dir;
};

TEST_F(TrainedModel, AnswersTheSameAfterSavingAndFromManyThreads) {
  model.save(dir / "model");
  const Model loaded = Model::load(dir / "model");
  std::array<std::vector<std::string>, 8> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = answers(loaded); });
  }
  EXPECT_THAT(results, testing::Each(answers(model)));
}

TEST_F(TrainedModel, AnswersASentenceAloneAsInABatch) {
  std::string long_text;
  for (int i = 0; i < 250; ++i) long_text += "play jazz ";
  std::vector<std::string_view> texts = {"", long_text};
  for (const Example& example : test) texts.push_back(example.text);
  Predictor predictor(model);
  const std::vector<Prediction> together = predictor.predict(texts);
  ASSERT_EQ(together.size(), texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Prediction alone = predictor.predict(texts[i]);
    EXPECT_EQ(alone.ranking[0].name, together[i].ranking[0].name);
    EXPECT_NEAR(alone.ranking[0].confidence, together[i].ranking[0].confidence, 1e-5);
    ASSERT_EQ(alone.entities.size(), together[i].entities.size());
    for (std::size_t j = 0; j < alone.entities.size(); ++j) {
      EXPECT_EQ(alone.entities[j].span, together[i].entities[j].span);
      EXPECT_NEAR(alone.entities[j].confidence, together[i].entities[j].confidence, 1e-5);
      EXPECT_THAT(alone.entities[j].confidence, testing::AllOf(testing::Gt(0), testing::Le(1)));
    }
  }
}

TEST_F(TrainedModel, CountsOffsetsInTheTextAsGiven) {
  Predictor predictor(model);
  const Prediction composed = predictor.predict("☀  weather in Z\u00fcrich");
  const Prediction decomposed = predictor.predict("☀  weather in Zu\u0308rich");
  ASSERT_EQ(composed.entities.size(), 1);
  ASSERT_EQ(decomposed.entities.size(), 1);
  EXPECT_EQ(composed.entities[0].span, (Span{14, 20, "city"}));
  EXPECT_EQ(decomposed.entities[0].span, (Span{14, 21, "city"}));
  EXPECT_EQ(decomposed.entities[0].value, "Zu\u0308rich");

  const Prediction blank = predictor.predict("  ");
  ASSERT_EQ(blank.ranking.size(), 1 + 8);
  EXPECT_EQ(blank.ranking[0].name, "nlu_fallback");
  EXPECT_THAT([&] { predictor.predict(std::string(20'001, '?')); },
              ThrowsMessage<Error>(HasSubstr("20001 tokens")));
}

TEST_F(TrainedModel, RefusesAFileThatIsNotWhatItClaims) {
  const auto replace = [](std::string& text, const std::string& from, const std::string& to) {
    text.replace(text.find(from), from.size(), to);
  };
  EXPECT_EQ(error_after([](TensorFile&) {}), "it loaded");
  EXPECT_THAT(error_after([](TensorFile& f) { f.tensors["intents.0.bias"].select(0, 3).fill(1); }),
              HasSubstr("checksum"));
  EXPECT_THAT(error_after([&](TensorFile& f) { replace(f.metadata["intents"], "taxi", "taxo"); }),
              HasSubstr("checksum"));
  EXPECT_THAT(error_after([](TensorFile& f) { f.metadata.clear(); }),
              HasSubstr("not a reel model"));
  EXPECT_THAT(error_after([](TensorFile& f) { f.metadata["reel_format"] = "2"; }),
              HasSubstr("format version 2"));
  // The values alone are as they were. tests/reliability has files whose checksums are right.
  EXPECT_THAT(
      error_after([](TensorFile& f) { f.metadata["int9"] = f.metadata.extract("int8").mapped(); }),
      HasSubstr("checksum"));
  EXPECT_THAT(error_after([](TensorFile& f) {
                f.tensors["intents.0.bias"] = f.tensors["intents.0.bias"].reshape({2, 4});
              }),
              HasSubstr("checksum"));
  EXPECT_THAT(error_after([](TensorFile& f) { f.bytes["features"].values[0] = 'X'; }),
              HasSubstr("checksum of features"));
}

TEST_F(TrainedModel, SharesManyTextsAmongThreadsAndNamesTheFirstBadOne) {
  model.save(dir / "model");
  Predictor predictor(Model::load(dir / "model", Device::cpu({.threads = 3})));
  std::vector<std::string_view> texts(test.size());
  std::ranges::transform(test, texts.begin(), &Example::text);
  std::vector<std::string> lines;
  lines.reserve(texts.size());
  for (const Prediction& prediction : predictor.predict(texts))
    lines.push_back(to_json(prediction));
  EXPECT_EQ(lines, answers(model));

  texts[70] = "ab\xFF";
  texts[130] = "\xFF";
  EXPECT_THAT([&] { predictor.predict(texts); }, ThrowsMessage<Error>(HasSubstr("at byte 3")));
  EXPECT_EQ(to_json(predictor.predict(texts[0])), lines[0]);
}

TEST(Json, EscapesEveryByteThatItMust) {
  const Prediction prediction{std::string("\0\x01\b\t\n\f\r\x1F \"\\/\x7Fé", 15),
                              {{"a\"", 1}, {"b", 1e-6F}}};
  EXPECT_EQ(to_json(prediction),
            R"({"text":"\u0000\u0001\b\t\n\f\r\u001f \"\\/)"
            "\x7Fé"
            R"(","intent":{"name":"a\"","confidence":1.0},"intent_ranking":[)"
            R"({"name":"a\"","confidence":1.0},{"name":"b","confidence":1e-06}],"entities":[]})");
}

TEST(Json, HasRasasShape) {
  const Prediction prediction{
      "🚕 to \"Zürich\"", {{"book_taxi", 0.75}}, {{{6, 12, "city"}, "Zürich", 0.5}}};
  EXPECT_EQ(
      to_json(prediction),
      R"({"text":"🚕 to \"Zürich\"","intent":{"name":"book_taxi","confidence":0.75},)"
      R"("intent_ranking":[{"name":"book_taxi","confidence":0.75}],)"
      R"("entities":[{"entity":"city","start":6,"end":12,"value":"Zürich","confidence_entity":0.5}]})");
  EXPECT_EQ(
      to_json(Prediction{"x"}),
      R"({"text":"x","intent":{"name":null,"confidence":0.0},"intent_ranking":[],"entities":[]})");
}

}  // namespace
}  // namespace reel
