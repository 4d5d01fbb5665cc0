#include <gmock/gmock.h>
#include <reel/tasks/data/folds.h>
#include <reel/tasks/data/ontology.h>
#include <reel/tasks/json.h>
#include <reel/tasks/nlu/tune.h>

#include "support/checks.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Each fold has two intents of its own, so a run can be right only on the folds that it learned.
Dataset twenty_files() {
  Dataset data;
  for (int fold = 0; fold < 20; ++fold) {
    for (const char* side : {"left", "right"}) {
      const std::string word = std::string(3, static_cast<char>('a' + fold)) + side;
      data.examples.push_back(
          {.text = word, .intents = {word}, .place = fmt::format("d/fold{}.json:1", fold)});
    }
  }
  return data;
}

TEST(CrossValidation, EachProtocolTestsOnJustTheFoldsThatItDidNotLearn) {
  const Dataset data = twenty_files();
  for (const auto& [protocol, runs, tests] : {std::tuple{Protocol::twenty_fold, 20, 19},
                                              {Protocol::ten_fold, 10, 9},
                                              {Protocol::large, 10, 1}}) {
    const CrossValidation result = cross_validate(data, small(1), {.protocol = protocol});
    EXPECT_EQ(result.runs.size(), runs);
    EXPECT_THAT(result.pooled.intents,
                AllOf(testing::SizeIs(40), Each(testing::Field(&LabelScore::gold, tests))));
    EXPECT_EQ(result.pooled.intent_accuracy, 0);
  }
  Dataset short_of_one = data;
  short_of_one.examples.resize(38);
  EXPECT_REFUSED(cross_validate(short_of_one, small(1), {.protocol = Protocol::large}), "19 folds");
}

TEST(CrossValidation, FoldsShareOutEachIntentAndKeepCopiesTogether) {
  std::vector<Example> examples = sample("train");
  examples.push_back(examples.front());
  const std::vector<int> folds = deal_into_folds(examples, 5, 1);
  EXPECT_EQ(folds.front(), folds.back());
  std::map<std::pair<std::string, int>, int> counts;
  for (std::size_t i = 0; i + 1 < folds.size(); ++i) ++counts[{examples[i].intents[0], folds[i]}];
  EXPECT_THAT(counts, Each(testing::Pair(testing::_, 14)));
  std::ranges::reverse(examples);
  EXPECT_TRUE(std::equal(folds.rbegin(), folds.rend(), deal_into_folds(examples, 5, 1).begin()));
}

TEST(CrossValidation, GivesTheSameOnAnyNumberOfDevices) {
  const Dataset data{sample("test")};
  const auto one = [] { return Device::cpu({.threads = 1}); };
  const CrossValidation alone = cross_validate(data, small(2), {.folds = 3, .devices = {one()}});
  EXPECT_EQ(alone.pooled.examples, 140);
  EXPECT_GT(alone.means.front().value, 0.6);
  EXPECT_EQ(to_json(alone),
            to_json(cross_validate(data, small(2), {.folds = 3, .devices = {one(), one()}})));
}

TEST(CrossValidation, AcrossDomainsOnlySharedLabelsCount) {
  const TempDir dir;
  dir.write("hotels/fold0.json", "[]");
  dir.write(
      "ontology.json",
      R"({"intents": {"yes": {"domain": ["general"]}, "when": {"domain": ["banking", "hotels"]},
    "card": {"domain": ["banking"]}, "room": {"domain": ["hotels"]}}, "slots": {"date": {"domain": ["general"]}}})");
  const std::optional<Labels> shared = read_shared_labels(dir / "hotels/");
  EXPECT_THAT(shared.value_or(Labels()).intents, ElementsAre("yes", "when"));

  const Dataset banking{
      {{"yes my card", {"yes", "card"}}, {"when", {"when"}}, {"card", {"card"}}, {"yes", {"yes"}}}};
  const std::vector<Example> hotels = {{"yes a room card", {"yes", "room"}}, {"when", {"when"}}};
  for (const auto& labels : {shared, {}}) {
    const Scores scores =
        cross_validate(banking, small(20), {.test = hotels, .shared = labels}).pooled;
    EXPECT_THAT(scores.intents,
                ElementsAre(LabelScore{"when", 1, 1, 1}, LabelScore{"yes", 1, 1, 1}));
  }
}

TEST(Tune, ImprovesOnPoorSettingsAndAlwaysFinishesItsFirstTrial) {
  Settings settings = small(2, "plain");
  settings.architecture.hidden = 8;
  settings.training.optimizer.learning_rate = 1e-4;
  int trials = 0;
  ModelListener listener;
  listener.on_note = [&](const std::string& note) {
    if (note.starts_with("trial") && note.contains(" * ") && ++trials == 2) throw Error("enough");
  };
  EXPECT_REFUSED(tune(Device::cpu(), {sample("test")}, sample("test"), settings, 1e6, listener),
                 "enough");

  const Tuned brief = tune(Device::cpu(), {sample("test")}, {}, settings, 1e-9);
  EXPECT_EQ(brief.trials, 1);
  EXPECT_EQ(brief.winner.options(),
            "--optimizer adam --lr 0.0001 --layers 1 --hidden 8 --dropout 0.3");
}

}  // namespace
}  // namespace reel
