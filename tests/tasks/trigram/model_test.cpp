#include <gmock/gmock.h>
#include <reel/tasks/compare/compare.h>
#include <reel/tasks/json.h>
#include <reel/tasks/quantize.h>
#include <reel/tasks/trigram/rescore.h>

#include "compare/linear_task.h"
#include "support/cards.h"
#include "support/checks.h"
#include "tasks/nlu/sample.h"
#include "tasks/trigram/stories.h"

namespace reel {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::string_view kSound =
    "The sailors sell the old boat and then they find the new sail, and later they want the best "
    "rope.";
constexpr std::string_view kOdd =
    "The sailors sell the old boat and then they find the new sail, and later she wants the best "
    "rope.";

constexpr std::string_view kMuddled =
    "The sailors sell the old cake and then they find the new barn, and later she wants the best "
    "brush.";

class Trigram : public testing::Test {
 protected:
  void make_data(int documents) const {
    folder.write(Text(stories::corpus(documents, 10)).dataset());
  }

  TrigramModel brief_model(TrigramMethod method) const {
    return train_trigram_model(Device::cpu(), folder, {.method = method, .epochs = 1, .hidden = 8});
  }

  TempDir dir;
  TrigramFolder folder{dir.path()};
};

TEST_F(Trigram, EachNetworkOfAModelCanBeTraced) {
  make_data(40);
  for (const TrigramMethod method : {TrigramMethod::lm, TrigramMethod::direct}) {
    const std::vector<TextTrace> traces = brief_model(method).trace("They sell the boat.");
    ASSERT_EQ(traces.size(), method == TrigramMethod::lm ? 2 : 1);
    for (const TextTrace& traced : traces) {
      EXPECT_EQ(traced.tokens.end()[-2], "boat");
      ASSERT_EQ(traced.passes.size(), 2);
      EXPECT_EQ(traced.passes[1].steps(), traced.tokens.size());
      EXPECT_GT(norm(traced.passes[1].h.grad), 0);
    }
  }
}

TEST_F(Trigram, AnInt8CopyAnswersNearlyAlike) {
  make_data(40);
  const TrigramModel model = brief_model(TrigramMethod::lm);
  model.save(dir / "model");
  quantize_model(dir / "model", dir / "int8");
  const RankedIntent exact = TrigramPredictor(model).predict(kMuddled).ranking[0];
  const RankedIntent rounded = load_predictor(dir / "int8")->predict(kMuddled).ranking[0];
  EXPECT_EQ(rounded.name, exact.name);
  EXPECT_NEAR(rounded.confidence, exact.confidence, 0.02);
}

TEST_F(Trigram, TheDefaultModelBlamesTheRightWordAndPicksTheSoundHypothesis) {
  make_data(200);
  const std::vector<Example> test = read_one(dir / "test.tsv");
  std::filesystem::remove(dir / "test.tsv");
  const TrigramModel model = train_trigram_model(Device::cpu(), folder, {.hidden = 48});
  TrigramPredictor predictor(model);
  const Scores scores = predictor.evaluate(test);
  EXPECT_GT(scores.intent_accuracy, 0.95);
  EXPECT_LT(scores.calibration_error, 0.05);

  EXPECT_EQ(predictor.predict(kSound).ranking[0].name, "real");
  const Prediction muddled = predictor.predict(kMuddled);
  EXPECT_EQ(muddled.ranking[0].name, "fake");
  const Evidence she = predictor.predict(kOdd).evidence.end()[-6];
  EXPECT_EQ(kOdd.substr(she.start, she.end - she.start), "she");
  EXPECT_LT(she.log_odds, 0);
  EXPECT_LT(she.log_odds, predictor.predict(kSound).evidence.end()[-6].log_odds - 0.2);
  double total = 0;
  for (const Evidence& word : muddled.evidence) total += word.log_odds;
  EXPECT_NEAR(probability_of(-total), muddled.ranking[0].confidence, 1e-6);

  // This recogniser's units are large, and it puts the sound hypothesis first only half the time.
  std::vector<NbestList> lists;
  std::vector<std::string> references;
  std::mt19937 random(2);
  for (int i = 0; i < 40; ++i) {
    const std::string& said = references.emplace_back(stories::sentence(random));
    lists.push_back({"",
                     {{1, i % 2 == 0 ? 500.0 : -500.0, said + " cow"},
                      {2, 0, said},
                      {3, i == 0 ? -1e10 : -9000, ""}}});
  }
  Rescorer rescorer(model);
  EXPECT_THAT(rescorer.choose(lists), Contains(0));
  rescorer.tune(std::span(lists).first(20), std::span(references).first(20));
  EXPECT_THAT(rescorer.choose(std::span(lists).last(20)), testing::Each(1));
}

// Agreement from afar takes it far more data than a test has, so these fakes are a unigram's.
TEST_F(Trigram, TheDirectModelLearnsWordOrder) {
  folder.write(Text(stories::corpus(100, 10)).dataset({.order = 1}));
  const TrigramSettings settings{
      .method = TrigramMethod::direct, .epochs = 5, .hidden = 16, .learning_rate = 0.02};
  TrigramPredictor predictor(train_trigram_model(Device::cpu(), folder, settings));
  EXPECT_GT(predictor.evaluate(read_one(dir / "test.tsv")).intent_accuracy, 0.95);
}

TEST_F(Trigram, AModelIsTheSameWhenTrainedAgainOrLoaded) {
  make_data(30);
  for (const TrigramMethod method : {TrigramMethod::lm, TrigramMethod::direct}) {
    const TrigramModel model = brief_model(method);
    model.save(dir / "first");
    brief_model(method).save(dir / "second");
    std::string bytes = contents(dir / "first");
    EXPECT_TRUE(bytes == contents(dir / "second"));
    EXPECT_EQ(to_json(load_predictor(dir / "first")->predict(kOdd)),
              to_json(TrigramPredictor(model).predict(kOdd)));
    EXPECT_REFUSED(Model::load(dir / "first"), "its kind is trigram-or-real");

    for (std::size_t at = 9; at < bytes.size(); at += bytes.size() / 40) {
      bytes[at] ^= 0x41;
      EXPECT_REFUSED(load_predictor(dir.write("damaged", bytes)), "cannot load");
      bytes[at] ^= 0x41;
    }
  }
}

TEST_F(Trigram, AnyTextGetsAnAnswerOfItsOwn) {
  make_data(30);
  std::string long_text;
  for (int i = 0; i < 30; ++i) long_text += kSound;
  for (const TrigramMethod method : {TrigramMethod::lm, TrigramMethod::direct}) {
    TrigramPredictor predictor(brief_model(method));
    const auto answers = predictor.predict(
        std::vector<std::string_view>{long_text, "", "qwzx vvkk", kOdd, "the qwzx"});
    EXPECT_EQ(answers[1].ranking[0].name, kOutOfScope);
    EXPECT_EQ(answers[2].ranking[0].name, kOutOfScope);
    EXPECT_NEAR(answers[3].ranking[0].confidence, predictor.predict(kOdd).ranking[0].confidence,
                1e-5);
    EXPECT_NE(answers[4].evidence[0].log_odds, 0);
    EXPECT_EQ(answers[4].evidence[1].log_odds, 0);
  }
}

TEST_F(Trigram, CompareHasARowForEveryMethodOrNamesItAsSkipped) {
  make_data(100);
  CompareOptions options{.models = {brief_model(TrigramMethod::direct)}, .trains_networks = false};
  const Comparison untagged = compare_methods(Device::cpu(), folder, options);
  EXPECT_THAT(untagged.skipped, Contains("bag of POS"));
  EXPECT_EQ(untagged.results.back().features, "word vectors (direct)");

  const std::vector<Example> tagged = {{"bakers sell", {}, {{0, 6, "NNS"}, {7, 11, "VB"}}, true}};
  Settings settings = small(20);
  settings.architecture.embedding = settings.architecture.hidden = 4;
  options.tagger = train_model(Device::cpu(), tagged, {}, settings);
  const Comparison all = compare_methods(Device::cpu(), folder, options);
  EXPECT_THAT(all.skipped, testing::IsEmpty());
  EXPECT_EQ(all.results.size(), untagged.results.size() + 2 * untagged.skipped.size());
  for (const MethodResult& result : all.results) {
    SCOPED_TRACE(result.features + ", " + result.learner);
    EXPECT_THAT(result.by_length, testing::ElementsAre(std::nullopt, std::nullopt, result.accuracy,
                                                       std::nullopt));  // 20 or 27 words
    // Only pairs of words show whether a sentence keeps to one trade.
    if (result.features == "bag of words, binary, degree 2") {
      EXPECT_GT(result.accuracy, 0.85);
    }
    if (result.features == "bag of words, counts") {
      EXPECT_LT(result.accuracy, 0.7);
    }
  }
  EXPECT_THAT(margin_plot(all), HasSubstr(">bag of POS<"));

  folder.write(Text(stories::corpus(100, 10)).dataset({.seed = 2}));
  EXPECT_REFUSED(compare_methods(Device::cpu(), folder, options), "trained on another data set");
}

TEST_F(Trigram, FilesThatDoNotBelongTogetherAreRefused) {
  make_data(30);
  const std::string train = contents(dir / "train.tsv");
  std::string endless;
  for (int i = 0; i < 61; ++i) endless += "the ";
  dir.write("train.tsv", train + endless + "\treal\n");
  EXPECT_REFUSED(brief_model(TrigramMethod::lm), "has 61 words, and the limit is 60");
  dir.write("train.tsv", train);
  dir.write("real.txt", "some other text");
  EXPECT_REFUSED(brief_model(TrigramMethod::lm), "real.txt must have");
  dir.write("lm.arpa", "\\data\\\nngram 1=2\n\\1-grams:\n-0.3 THE\n-0.3 </s>\n\\end\\\n");
  EXPECT_REFUSED(brief_model(TrigramMethod::direct), "cannot be from lm.arpa");
}

// A twentieth of the text, so that it takes seconds. docs/trigram.md has the figures for all of it.
TEST_F(Trigram, OnRealSpeechTheControlIsAtChanceAndTheModelFarAbove) {
  const char* data = std::getenv("REEL_DATA");
  if (data == nullptr) GTEST_SKIP() << "set REEL_DATA to a folder that holds speech/";
  Vocabulary words = new_word_list();
  std::vector<Document> documents =
      read_corpus(std::array{std::filesystem::path(data) / "speech"}, words);
  documents.resize(documents.size() / 20);
  folder.write(make_trigram_dataset(words, documents));
  const TrigramModel model =
      train_trigram_model(Device::cpu(), folder, {.epochs = 2, .hidden = 128});
  const std::vector<MethodResult> results =
      compare_methods(Device::cpu(), folder, {.models = {model}, .trains_networks = false}).results;
  const MethodResult& control = results.end()[-2];
  EXPECT_THAT(control.features, HasSubstr("control"));
  EXPECT_NEAR(control.accuracy, 0.5, 0.07);
  EXPECT_GT(results.back().accuracy, 0.93);
  EXPECT_LT(results.back().calibration_error, 0.03);
}

using CudaTrigram = CudaTest;
ON_BOTH_CARDS(CudaTrigram);

// An epoch's loss is a mean over its steps, most of which are replayed.
TEST_P(CudaTrigram, EveryEpochsLossIsTheCpus) {
  const TempDir dir;
  const TrigramFolder folder(dir.path());
  folder.write(Text(stories::corpus(24, 2)).dataset());
  for (const TrigramMethod method : {TrigramMethod::lm, TrigramMethod::direct}) {
    const auto losses_on = [&](const Device& device) {
      std::vector<double> losses;
      ModelListener listener;
      listener.on_epoch = [&](const EpochReport& report) { losses.push_back(report.train.loss); };
      train_trigram_model(device, folder, {.method = method, .epochs = 2, .batch = 4, .hidden = 8},
                          listener)
          .save(dir / "model");
      const auto evidence_on = [&](const Device& other) {
        return load_predictor(dir / "model", other)->predict(kOdd).evidence[3].log_odds;
      };
      EXPECT_NEAR(evidence_on(card()), evidence_on(Device::cpu()), 1e-4);
      return losses;
    };
    EXPECT_THAT(losses_on(card()),
                testing::Pointwise(testing::DoubleNear(1e-3), losses_on(Device::cpu())));
  }
}

TEST_P(CudaTrigram, ALinearClassifiersMarginsAreTheCpus) {
  std::vector<AnalysedSentence> sentences;
  sentences.reserve(40);
  for (int i = 0; i < 40; ++i) sentences.push_back({{i % 2, i % 3, i % 5, i % 7}, i % 2 == 0});
  const FeatureSet features = feature_sets().front();
  const auto margins_on = [&](const Device& device) {
    Context context(device, {.spare_rows = true});
    LinearTask task(context, features, sentences);
    train(context, task, {.epochs = 2, .batch = 4, .optimizer = {.learning_rate = 0.1}});
    Values margins;
    const auto found = task.margins_of(sentences);
    for (const Forecast& margin : found[LinearTask::logistic]) margins.push_back(margin.value);
    return margins;
  };
  EXPECT_TRUE(near(margins_on(card()), margins_on(Device::cpu()), 1e-4));
}

}  // namespace
}  // namespace reel
