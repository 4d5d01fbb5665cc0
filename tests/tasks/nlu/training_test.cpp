#include <gmock/gmock.h>
#include <reel/autograd/gradient_check.h>

#include <cstdlib>
#include <set>

#include "nlu/augmenter.h"
#include "nlu/model_parts.h"
#include "support/allocations.h"
#include "support/devices.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string bytes_of(const Model& model) {
  const TempDir dir;
  model.save(dir / "model");
  return contents(dir / "model");
}

TEST(Training, EveryCellLearnsTheSample) {
  for (const std::string& cell : encoder_names()) {
    SCOPED_TRACE(cell);
    Settings settings = small(25);
    settings.architecture.cell = encoder_named(cell);
    const Scores scores = Predictor(train_model(Device::cpu(), sample("train"), {}, settings))
                              .evaluate(sample("test"));
    EXPECT_GT(*scores.intent_accuracy, 0.85);
    EXPECT_GT(*scores.slot_f1, 0.7);
  }
}

TEST(Training, ThePlainPresetLearnsTheSample) {
  const Scores scores =
      Predictor(train_model(Device::cpu(), sample("train"), {}, small(15, "plain")))
          .evaluate(sample("test"));
  EXPECT_GT(*scores.intent_accuracy, 0.8);
  EXPECT_GT(*scores.slot_f1, 0.55);
}

TEST(Training, TheKerasPresetIsOneWayWithOneOutputAndLearnsNegation) {
  std::vector<Example> train =
      read_examples(std::array{sample_folder("reviews")}, {.format = "lines"});
  std::ranges::shuffle(train, DataRandom(1));
  const std::vector<Example> test(train.begin() + 170, train.end());
  train.resize(170);
  Settings settings = Settings::preset("keras");
  settings.epochs = 150;
  const Model model = train_model(Device::cpu(), train, {}, settings);
  std::vector<std::string> shapes;
  for (const auto& [name, parameter] : model.parts().network.parameters()) {
    shapes.push_back(parameter.value().shape().text());
  }
  EXPECT_THAT(std::span(shapes).subspan(1),
              testing::ElementsAre("[128, 512]", "[128, 512]", "[512]", "[128, 1]", "[1]"));
  EXPECT_THAT(model.intents(), testing::ElementsAre("negative", "positive"));
  Predictor predictor(model);
  EXPECT_GT(*predictor.evaluate(test).intent_accuracy, 0.85);
  EXPECT_EQ(predictor.predict("THE PLOT IS NEVER DULL.").ranking[0].confidence,
            predictor.predict("the plot is never dull.").ranking[0].confidence);
}

TEST(Training, TagsOnEveryWordAreNotSwappedAsValuesAre) {
  const auto keeps_its_words = [](const std::string& end) {
    std::vector<Example> examples;
    for (const char* text : {"aa bb", "cc dd", "ee ff"}) {
      examples.push_back({text + end, {}, {{0, 2, "NOUN"}, {3, 5, "VERB"}}, true});
    }
    const Lexicon lexicon = Lexicon::learn(examples, {});
    const Sentences originals = lexicon.encode(examples, true);
    Augmenter augmenter(lexicon, originals, {.swap_value = 1, .final_mark = 0, .stand_alone = 0});
    DataRandom random(1);
    const auto identity = [](const Word& word) { return word.bag.shape; };
    return std::ranges::equal(augmenter.vary(random).words, originals.words, {}, identity,
                              identity);
  };
  EXPECT_TRUE(keeps_its_words(""));
  EXPECT_FALSE(keeps_its_words(" please"));
}

TEST(Training, TheWholeNetworkPassesTheGradientCheck) {
  const std::vector<Example> examples = {{"go to New York", {"go"}, {{6, 14, "city"}}, true},
                                         {"hello", {"greet"}, {}, false},
                                         {"to Oslo", {}, {{3, 7, "city"}}, true}};
  for (const std::string& preset : preset_names()) {
    for (const std::string& cell : encoder_names()) {
      Settings settings = Settings::preset(preset);
      settings.architecture.cell = encoder_named(cell);
      settings.architecture.embedding = settings.architecture.hidden = 3;
      ModelParts parts(Device::reference(), settings,
                       Lexicon::learn(examples, settings.architecture));
      const Batch batch = Batcher().upload(parts.context, parts.lexicon.encode(examples, true),
                                           std::vector{0, 1, 2});
      const GradientCheck check = check_gradients(
          parts.context, parts.network.parameters(),
          [&](Tape& tape) { return parts.network.loss(parts.network(tape, batch), batch); });
      EXPECT_TRUE(check.passed) << preset << ' ' << cell << ": " << check.report;
    }
  }
}

TEST(Training, TheDataDecidesTheTask) {
  std::vector<Example> intents_only = sample("train");
  std::vector<Example> slots_only = intents_only;
  for (Example& example : intents_only) example = {example.text, example.intents};
  for (Example& example : slots_only) example.intents.clear();

  Predictor classifier(train_model(Device::cpu(), intents_only, {}, small(10)));
  const Scores classified = classifier.evaluate(sample("test"));
  EXPECT_GT(*classified.intent_accuracy, 0.85);
  EXPECT_FALSE(classified.slot_f1);
  EXPECT_THAT([&] { classifier.evaluate(slots_only); },
              ThrowsMessage<Error>(HasSubstr("nothing to score")));

  const Scores tagged =
      Predictor(train_model(Device::cpu(), slots_only, {}, small(20))).evaluate(sample("test"));
  EXPECT_GT(*tagged.slot_f1, 0.7);
  EXPECT_FALSE(tagged.intent_accuracy);
}

TEST(Training, SaysWhenThereIsNothingToLearn) {
  EXPECT_THAT([] { train_model(Device::cpu(), {{"hi", {"greet"}}, {"hello", {"greet"}}}); },
              ThrowsMessage<Error>(HasSubstr("nothing to learn")));
  EXPECT_THAT([] { train_model(Device::cpu(), {}); },
              ThrowsMessage<Error>(HasSubstr("nothing to learn")));
}

TEST(Training, LearnsTenExamplesAndSpansInsideWordsWithTheDefaults) {
  const std::vector<Example> examples = {
      {"call Nora's phone", {"call"}, {{5, 9, "name"}}, true},
      {"ring Omar", {"call"}, {{5, 9, "name"}}, true},
      {"get me Li", {"call"}, {{7, 9, "name"}}, true},
      {"dial home", {"call"}, {}, true},
      {"👍", {"call"}, {}, true},
      {"🚕 to Zürich", {"go"}, {{5, 11, "city"}}, true},
      {"明天去大阪", {"go"}, {{3, 5, "city"}}, true},
      {"via Oslo Bergen", {"go"}, {{4, 8, "city"}, {9, 15, "city"}}, true},
      {"fly Austin, Texas", {"go"}, {{4, 17, "city"}}, true},
      {"ship 5kg", {"go"}, {{5, 6, "amount"}}, true}};
  EXPECT_EQ(Predictor(train_model(Device::cpu(), examples)).evaluate(examples).sentence_accuracy,
            1);
}

TEST(Training, TheSameSeedGivesTheSameBytesInAnyOrder) {
  std::vector<Example> examples = sample("train");
  Settings settings = small(2);
  const std::string first =
      bytes_of(train_model(Device::cpu({.threads = 2}), examples, {}, settings));
  std::ranges::reverse(examples);
  EXPECT_TRUE(first == bytes_of(train_model(Device::cpu({.threads = 2}), examples, {}, settings)));
  settings.training.seed = 2;
  EXPECT_FALSE(first == bytes_of(train_model(Device::cpu({.threads = 2}), examples, {}, settings)));
}

TEST(Training, SpareCapacityChangesNoLoss) {
  const auto loss_on = [](const Device& device) {
    double loss = 0;
    ModelListener listener;
    listener.on_epoch = [&](const EpochReport& report) { loss = report.train.loss; };
    train_model(device, sample("test"), {}, small(1), listener);
    return loss;
  };
  const double expected = loss_on(Device::reference());
  EXPECT_NEAR(loss_on(Device::cpu()), expected, 1e-4);
  EXPECT_NEAR(loss_on(with_spare_capacity(Device::cpu())), expected, 1e-4);
}

TEST(Training, AWarmStepAllocatesNothing) {
  for (const std::string& preset : preset_names()) {
    for (const std::string& cell : encoder_names()) {
      Settings settings = small(3, preset);
      settings.architecture.cell = encoder_named(cell);
      settings.training.batch = 8;
      std::vector<std::int64_t> counts;  // at each report of progress in the last epoch
      counts.reserve(100);
      ModelListener listener;
      listener.on_progress = [&](const Progress& progress) {
        if (progress.epoch == 3) counts.push_back(allocations_so_far());
      };
      train_model(Device::cpu(), sample("train"), {}, settings, listener);
      ASSERT_GE(counts.size(), 3);
      EXPECT_EQ(counts.front(), counts.back()) << preset << ' ' << cell;
    }
  }
}

TEST(Training, HoldsOutOnlyFromLargeDataAndThenLearnsWhatItHeld) {
  const auto notes_for = [](int count, std::optional<int> epochs) {
    // Each example has a word of its own, so only training on it can teach its intent.
    std::vector<Example> examples(count);
    for (int i = 0; i < count; ++i)
      examples[i] = {fmt::format("w{}", i), {i % 2 == 0 ? "even" : "odd"}};
    Settings settings = small(1, "plain");
    settings.architecture.cell = std::nullopt;
    settings.epochs = epochs;
    std::vector<std::string> notes;
    int last_epoch = 0;
    ModelListener listener;
    listener.on_note = [&](const std::string& note) { notes.push_back(note); };
    listener.on_epoch = [&](const EpochReport& report) { EXPECT_EQ(report.epoch, ++last_epoch); };
    Predictor predictor(train_model(Device::cpu(), examples, {}, settings, listener));
    EXPECT_GT(*predictor.evaluate(examples).intent_accuracy, 0.995);
    return notes;
  };
  EXPECT_THAT(notes_for(2000, {}), Contains(HasSubstr("holding out 100")));
  EXPECT_THAT(notes_for(2000, 8), ElementsAre(HasSubstr("2000 examples")));
  EXPECT_THAT(notes_for(1999, {}), ElementsAre(HasSubstr("1999 examples")));
}

TEST(Augmenter, SwapsWholeValuesWithinAnIntentAndKeepsTagsLegal) {
  const std::vector<Example> examples = {{"to New York now", {"go"}, {{3, 11, "city"}}, true},
                                         {"to Oslo now", {"go"}, {{3, 7, "city"}}, true},
                                         {"in a b c", {"weather"}, {{3, 8, "city"}}, true}};
  const Lexicon lexicon = Lexicon::learn(examples, {});
  const Sentences originals = lexicon.encode(examples, true);
  Augmenter augmenter(lexicon, originals, {.swap_value = 1, .final_mark = 0, .stand_alone = 0});
  DataRandom random(1);
  std::array<std::set<std::string>, 3> seen;
  for (int epoch = 0; epoch < 30; ++epoch) {
    const Sentences& varied = augmenter.vary(random);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      std::string tags;
      for (const Word& word : varied.words_of(varied.sentences[i]))
        tags += lexicon.tags.names()[word.tag].front();
      seen[i].insert(tags);
    }
  }
  EXPECT_THAT(seen, ElementsAre(ElementsAre("OBIO", "OBO"), ElementsAre("OBIO", "OBO"),
                                ElementsAre("OBII")));
}

TEST(Features, ComeInTheOrderThatHidingReliesOn) {
  const Features features =
      Features::learn(Vocabulary({"Oslo", "xyz"}), std::vector{10, 9}, Spelling::subwords);
  const auto names = [&](std::string_view word, int Bag::* begin, int Bag::* end) {
    std::vector<int> ids = {0};
    const Bag bag = features.encode(word, ids);
    std::vector<std::string> found;
    for (int i = bag.*begin; i < bag.*end; ++i) found.push_back(features.known()[ids[i]]);
    return found;
  };
  EXPECT_THAT(names("Oslo", &Bag::begin, &Bag::spelling), ElementsAre("woslo"));
  EXPECT_THAT(names("Oslo", &Bag::spelling, &Bag::shape),
              ElementsAre("g<os", "gosl", "gslo", "glo>", "g<osl", "goslo", "gslo>"));
  EXPECT_THAT(names("Oslo", &Bag::shape, &Bag::capitals), ElementsAre("sa"));
  EXPECT_THAT(names("Oslo", &Bag::capitals, &Bag::end), ElementsAre("cT"));
  EXPECT_THAT(names("xyz", &Bag::begin, &Bag::end), ElementsAre("wxyz", "sa"));
  EXPECT_THAT(names("silo", &Bag::begin, &Bag::end), ElementsAre("glo>", "sa"));
}

TEST(KnownValues, AreFoundInAnyCaseButNotThroughTheirOwnExample) {
  const auto tokens = [](std::string_view text) { return tokenize(text, Splitting::words); };
  KnownValues values;
  values.add(tokens("New York"), "city");
  values.add(tokens("York"), "city");
  values.add(tokens("york"), "city");
  values.add(tokens("York"), "name");
  const TokenSpan new_york{1, 3, "city"};
  const TokenSpan york{2, 3, "city"};
  const TokenSpan name{2, 3, "name"};
  EXPECT_THAT(KnownValues(values.lists()).find(tokens("to NEW york new")),
              ElementsAre(new_york, york, name));
  EXPECT_THAT(values.find(tokens("to New York"), std::vector{new_york}), ElementsAre(york, name));
  EXPECT_THAT(values.find(tokens("to old York"), std::vector{york}), ElementsAre(york, name));
  EXPECT_THAT(values.find(tokens("to old York"), std::vector{name}), ElementsAre(york));
}

TEST(RealData, ThePlainModelTagsSnips) {
  const char* data = std::getenv("REEL_DATA");
  if (data == nullptr) GTEST_SKIP() << "set REEL_DATA to a folder that holds snips/";
  const std::filesystem::path snips = std::filesystem::path(data) / "snips";
  Settings settings = Settings::preset("plain");
  settings.epochs = 15;
  const Model model = train_model(Device::cpu(), read_one(snips / "train"), {}, settings);
  EXPECT_GE(*Predictor(model).evaluate(read_one(snips / "test")).slot_f1, 0.87);
}

}  // namespace
}  // namespace reel
