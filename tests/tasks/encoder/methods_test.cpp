// The ways to use an encoder, on a tiny one that has learned nothing.

#include <reel/autograd/gradient_check.h>
#include <reel/tasks/json.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>
#include <reel/tasks/score/stats.h>

#include "encoder/fine_tune.h"
#include "intent/centres.h"
#include "qa/qa_task.h"
#include "retriever/span_search.h"
#include "support/cards.h"
#include "support/checks.h"
#include "tasks/cli/cli_fixture.h"
#include "tasks/encoder/tiny_encoder.h"
#include "tasks/train/first_losses.h"

namespace reel {
namespace {

std::vector<Example> few_examples() {
  return {{"play music", {"play"}, {{5, 10, "what"}}, true},
          {"play the music", {"play"}, {{9, 14, "what"}}, true},
          {"play jazz", {"play"}, {{5, 9, "what"}}, true},
          {"wake me at 7", {"wake"}, {{11, 12, "time"}}, true},
          {"wake me at 9 am", {"wake"}, {{11, 15, "time"}}, true},
          {"wake me", {"wake"}, {}, true}};
}

class Methods : public Cli {
 protected:
  /// It has learned its examples, and its file alone gives the same answers.
  void expect_sound(const auto& model, std::span<const Example> examples) const {
    const Scores scores = model.predictor()->evaluate(examples);
    EXPECT_EQ(scores.intent_accuracy, 1);
    EXPECT_EQ(scores.slot_f1, 1);
    model.save(dir / "model");
    std::filesystem::remove_all(encoder);
    for (const std::string_view text : {"wake me at 8", "", "🚕"}) {
      EXPECT_EQ(to_json(load_predictor(dir / "model")->predict(text)),
                to_json(model.predictor()->predict(text)));
    }
    EXPECT_EQ(load_predictor(dir / "model")->predict("").ranking.front().name, kOutOfScope);
    EXPECT_THAT(shell("reel quantize model -o small && reel predict small 'play jazz'").out,
                HasSubstr(R"("intent":{"name":"play")"));
  }

  std::filesystem::path encoder = write_tiny_encoder(dir / "encoder");
};

TEST_F(Methods, AnMlpAndATaggerLearnFromTheFrozenEncoder) {
  Settings settings = small(60);
  settings.encoder = encoder;
  settings.architecture.linear = false;  // or that could know the intents by itself
  expect_sound(train_model(Device::cpu(), few_examples(), {}, settings), few_examples());
}

TEST_F(Methods, ARetrieverKnowsItsExamples) {
  expect_sound(Retriever(Device::cpu(), {few_examples()}, {encoder}), few_examples());
}

TEST_F(Methods, QuestionsLearnIntentsAndSlots) {
  expect_sound(QaModel(Device::cpu(), {few_examples()},
                       {.encoder = encoder, .epochs = 150, .batch = 8, .learning_rate = 0.005}),
               few_examples());
}

TEST_F(Methods, AddingToARetrieverGivesWhatMakingItAnewWould) {
  std::vector<Example> all = few_examples();
  all.push_back({"stop it", {"stop"}});
  Retriever(Device::cpu(), {all}, {encoder}).save(dir / "whole");
  // The first has no slots, and a label that the second corrects.
  const Retriever first(Device::cpu(), {{all.back(), {"play jazz", {"wrong"}}}}, {encoder});
  const Retriever grown =
      first.with({{all.begin(), all.begin() + 4}}).with({{all.begin() + 4, all.end() - 1}});
  EXPECT_THAT(grown.predictor()->labels().intents, ElementsAre("play", "stop", "wake"));
  grown.save(dir / "grown");
  EXPECT_TRUE(contents(dir / "grown") == contents(dir / "whole"));
}

TEST_F(Methods, CorrectingAnIntentKeepsTheSlotsAndTheReverse) {
  const Retriever first(Device::cpu(), {{few_examples().front()}}, {encoder});
  const Example renamed = first.with({{{"play music", {"start"}}}}).examples().at(0);
  EXPECT_THAT(renamed.intents, ElementsAre("start"));
  EXPECT_EQ(renamed.spans, few_examples().front().spans);
  // With its last span gone, it still takes more.
  const Retriever bare = first.with({{{"play music", {}, {}, true}, {"stop", {"stop"}, {}, true}}});
  EXPECT_THAT(bare.examples().at(0).intents, ElementsAre("play"));
  EXPECT_EQ(bare.with({few_examples()}).predictor()->evaluate(few_examples()).slot_f1, 1);
}

TEST_F(Methods, TextsThatTheEncoderCannotTellApartKeepTheirOwnLabels) {
  const std::vector<Example> examples = {{"👍", {"yes"}},
                                         {"👎", {"no"}},
                                         {"at Rome", {"yes"}, {{3, 7, "place"}}, true},
                                         {"at rome", {"no"}, {{3, 7, "city"}}, true}};
  const Scores scores =
      Retriever(Device::cpu(), {examples}, {encoder}).predictor()->evaluate(examples);
  EXPECT_EQ(scores.intent_accuracy, 1);
  EXPECT_EQ(scores.slot_f1, 1);
}

TEST(SpanSearch, AStretchFollowsTheEndsOfOneKnownSpanAndNoneOverlap) {
  SpanSearch search;  // its words: one outside, two of a city, one of a day
  search.add(0, 4, std::array{TokenSpan{1, 3, "city"}, TokenSpan{3, 4, "day"}});
  SpanSearch::Path path(search);
  for (const int like : {0, 1, 2, 2, 3, 0}) {
    std::array<float, 4> cosines{};
    cosines[like] = 0.9;
    path.add(cosines);
  }
  std::vector<TokenSpan> found;
  for (const auto& match : path.matches())
    found.push_back({match.first, match.last, match.known->span.label});
  EXPECT_THAT(found, ElementsAre(TokenSpan{1, 4, "city"}, TokenSpan{4, 5, "day"}));
}

TEST(Centres, LeavingAnExampleOutIsAsIfItHadNeverCome) {
  const std::vector<float> a = {1, 0}, b = {0.6, 0.8}, c = {0, -1};
  const std::vector<LabelledVector> all = {{b, {0}}, {c, {1}}, {a, {0}}};
  const auto near_to = [](const std::vector<float>& wanted) {
    return testing::Pointwise(testing::FloatNear(1e-6), wanted);
  };
  EXPECT_THAT(Centres(all, 2).cosines(all[2]), near_to({0.6, 0}));
  EXPECT_THAT(Centres(std::span(all).first(2), 2).cosines({a}), near_to({0.6, 0}));
  EXPECT_THAT(Centres(all, 2).cosines(all[1]), near_to({-0.4472136, -1}));
}

TEST(SemanticDiversity, IsTheMeanDistanceFromTheIntentsCentre) {
  const std::vector<Example> examples = {{"", {"a"}}, {"", {"a"}}, {"", {"b"}}};
  EXPECT_NEAR(semantic_diversity(examples, std::vector<float>{1, 0, 0, 1, 1, 0}),
              2 * (1 - std::sqrt(0.5)) / 3, 1e-6);
}

TEST_F(Methods, TheContrastiveLossPassesTheGradientCheck) {
  const auto parts = EncoderParts::load(encoder, Device::reference());
  ContrastTask task(*parts, few_examples());
  task.upload(std::array{0, 4, 5});
  const GradientCheck check =
      check_gradients(parts->context, task.parameters(),
                      [&](Tape& tape) { return task.step(tape).loss; }, {.max_elements = 4});
  EXPECT_TRUE(check.passed) << check.report;
}

TEST_F(Methods, TheCommandsTakeAnEncoder) {
  dir.write("more.csv", "text,label\nfeed the cat,feed\n");
  dir.write("lines", "feed the cat\n\nfeed the cat\n");
  EXPECT_THAT(
      shell("reel train test --encoder encoder --method retriever -o r && reel add r more.csv -o r "
            "&& reel predict r --explain 'feed the cat'")
          .out,
      HasSubstr(R"("examples":[{"text":"feed the cat","intents":["feed"],"similarity":1.0})"));
  EXPECT_THAT(train("--teacher r --unlabelled lines").err,
              HasSubstr("the teacher labelled 1 new texts"));
  EXPECT_THAT(shell("reel eval model more.csv --json").out, HasSubstr("\"feed\""));
  EXPECT_THAT(shell("reel crossval test --encoder encoder --method retriever --runs 2").err,
              HasSubstr("run 2/2"));
  EXPECT_NE(shell("reel stats test --encoder encoder").out, shell("reel stats test").out);
  EXPECT_THAT(shell("reel train test --encoder encoder --fine-tune --epochs 1 -o tuned").err,
              HasSubstr("wrote tuned"));

  expect_failure("reel predict model --explain hello", 1, "only a retriever");
  expect_failure("reel add model more.csv -o other", 1, "not retriever");
  expect_failure("reel train test -o other --method qa", 2, "--encoder");
  expect_failure("reel train test -o other --encoder encoder --method retriever --epochs 3", 2,
                 "--epochs does nothing");
  expect_failure("reel train test -o other --encoder ./missing", 1, "there is no such folder");
  expect_failure("reel train test -o r --teacher r --unlabelled lines", 1,
                 "one of the files to read");
}

class CudaEncoder : public CudaTest {
 protected:
  void expect_the_cpus_losses(const auto& losses_of) {
    const std::vector<double> wanted = losses_of(EncoderParts::load(folder, Device::cpu()));
    EXPECT_LT(wanted.back(), wanted.front());
    EXPECT_THAT(losses_of(EncoderParts::load(folder, card())),
                testing::Pointwise(testing::DoubleNear(1e-3), wanted));
  }

  TempDir dir;
  std::filesystem::path folder = write_tiny_encoder(
      dir.path(), "distilbert", R"({"config.json": {"dropout": 0.1, "n_layers": 1}})");
  std::vector<Example> examples = few_examples();
  TrainOptions options{.epochs = kLosses, .batch = 2, .optimizer = {.learning_rate = 0.003}};
};
ON_BOTH_CARDS(CudaEncoder);

TEST_P(CudaEncoder, TheFirstFiftyLossesOfFineTuningAreTheCpus) {
  expect_the_cpus_losses([&](const std::shared_ptr<EncoderParts>& encoder) {
    ContrastTask task(*encoder, examples);
    return first_losses(encoder->context, task, options);
  });
}

TEST_P(CudaEncoder, TheFirstFiftyLossesOfQuestionsAreTheCpus) {
  expect_the_cpus_losses([&](const std::shared_ptr<EncoderParts>& encoder) {
    QaParts parts{Pointer(encoder), {{"play", "wake"}, {"play?", "wake?"}}, {{"time"}, {"at?"}}};
    parts.pointer.start_from(folder);
    QaTask task(parts, examples);
    return first_losses(encoder->context, task, options);
  });
}

}  // namespace
}  // namespace reel
