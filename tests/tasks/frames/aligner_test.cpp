#include <fmt/format.h>
#include <gmock/gmock.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/text/unicode.h>

#include <algorithm>
#include <random>

#include "frames/lattice.h"

namespace reel {
namespace {

using testing::ElementsAre;

Example framed(const std::string& text,
               std::initializer_list<std::pair<std::string, std::string>> slots) {
  Example example{.text = text, .intents = {"fly"}, .now = parse_moment("2022-03-15T09:00")};
  for (const auto& [label, value] : slots)
    example.frame.push_back({.label = label, .value = value});
  return example;
}

std::vector<std::string> spans_of(const Example& example) {
  std::vector<std::string> all;
  all.reserve(example.spans.size());
  for (const Span& span : example.spans)
    all.push_back(fmt::format("{}={}", span.label, substring(example.text, span.start, span.end)));
  return all;
}

constexpr std::array kCities = {"oslo", "new york", "rome", "cape town", "lima", "kyiv"};

/// Each pair of cities in three wordings. A city's value is its name or else an id.
std::vector<Example> flights(bool ids) {
  std::vector<Example> all;
  const auto value = [&](std::size_t city) {
    return ids ? fmt::format("#{}x", city) : kCities[city];
  };
  for (std::size_t a = 0; a < kCities.size(); ++a) {
    for (std::size_t b = 0; b < kCities.size(); ++b) {
      for (const char* wording :
           {"fly from {0} to {1}", "to {1} from {0} please", "leaving {0} for {1} soon"}) {
        if (a != b)
          all.push_back(framed(fmt::format(fmt::runtime(wording), kCities[a], kCities[b]),
                               {{"to", value(b)}, {"from", value(a)}}));
      }
    }
  }
  return all;
}

TEST(Aligner, OpaqueIdsGetTheSpansThatNamesDo) {
  std::vector<Example> named = flights(false), numbered = flights(true);
  align_frames(named);
  align_frames(numbered);
  EXPECT_THAT(spans_of(named[0]), ElementsAre("from=oslo", "to=new york"));
  for (std::size_t i = 0; i < named.size(); ++i)
    EXPECT_EQ(spans_of(numbered[i]), spans_of(named[i]));
  EXPECT_EQ(numbered[0].spans[1].value, "#1x");
  EXPECT_TRUE(numbered[0].tagged && numbered[0].frame.empty());
}

TEST(Aligner, FindsValuesThatAreSaidInOtherWords) {
  std::vector<Example> all = flights(false);
  all.push_back(framed("two seats from NYC to Zürich on the 3rd of May at 25 to 7 p.m.",
                       {{"seats", "2"},
                        {"from", "New York"},
                        {"to", "zürich"},
                        {"day", "2022-05-03"},
                        {"at", "18:35"}}));
  all.push_back(framed("fly from lima to lima", {{"to", "lima"}, {"from", "lima"}}));
  align_frames(all);
  EXPECT_THAT(spans_of(all.end()[-2]), ElementsAre("seats=two", "from=NYC", "to=Zürich",
                                                   "day=3rd of May", "at=25 to 7 p.m."));
  EXPECT_THAT(spans_of(all.back()), ElementsAre("from=lima", "to=lima"));
}

TEST(Aligner, AValueThatNobodySaysGetsNoWords) {
  std::vector<Example> all = flights(true);
  std::minstd_rand random(1);
  for (Example& own : all)
    own.frame.push_back({.label = "channel", .value = random() % 2 == 0 ? "web" : "app"});
  for (Example& own : all)
    own.frame.push_back({.label = "user", .value = std::to_string(random())});
  std::string note;
  ModelListener listener;
  listener.on_note = [&](const std::string& line) { note += line; };
  align_frames(all, listener);
  EXPECT_THAT(note, testing::HasSubstr("180 of 360 values"));
}

TEST(Aligner, AWrongFrameTeachesNoSynonym) {
  std::vector<Example> all = flights(false);
  all.push_back(framed("fly from oslo to rome", {{"from", "oslo"}, {"to", "quito"}}));
  align_frames(all);
  for (const Span& span : all.back().spans) EXPECT_EQ(span.value, "");
}

TEST(Aligner, KeepsGivenSpansAndIsBlindToOrder) {
  std::vector<Example> all = flights(true);
  all.push_back({.text = "to oslo", .spans = {{0, 7, "to"}}, .tagged = true});
  std::vector<Example> reversed(all.rbegin(), all.rend());
  align_frames(all);
  align_frames(reversed);
  EXPECT_THAT(spans_of(all.back()), ElementsAre("to=to oslo"));
  for (std::size_t i = 0; i < all.size(); ++i)
    EXPECT_EQ(all[i].spans, reversed[all.size() - 1 - i].spans);
}

TEST(Aligner, KeepsTheOffsetsThatAFrameHas) {
  std::vector<Example> all = flights(false);
  all.push_back(framed("fly from lima to lima", {{"from", "lima"}}));
  all.back().spans = {{9, 13, "to"}};
  align_frames(all);
  EXPECT_THAT(spans_of(all.back()), ElementsAre("to=lima", "from=lima"));
}

TEST(Aligner, FindsARelativeDateWithoutKnowingTheDay) {
  std::vector all = {framed("pay $20 tomorrow please", {{"day", "2019-07-04"}, {"sum", "20"}})};
  all[0].now.reset();
  align_frames(all);
  EXPECT_THAT(spans_of(all[0]), ElementsAre("sum=$20", "day=tomorrow"));
}

TEST(Aligner, TakesAFrameUpToItsLimit) {
  std::vector all = {framed("", {})};
  for (int i = 0; i < 64; ++i) {
    all[0].text += fmt::format("{} ", 100 + i);
    all[0].frame.push_back({.label = "n", .value = std::to_string(100 + i)});
  }
  std::vector<Example> over = all;
  align_frames(all);
  EXPECT_EQ(all[0].spans.size(), 64);
  over[0].frame.push_back(over[0].frame[0]);
  EXPECT_THROW(align_frames(over), Error);
}

TEST(Aligner, ExpectedCountsSplitBetweenEqualChoices) {
  const std::vector all = {framed("x a x a x", {{"s", "a"}})};
  const frames::Corpus corpus(all);
  frames::Hmm hmm(corpus);
  const frames::Hmm::Counts counts = frames::Lattice(hmm, corpus.utterances[0]).expected_counts();
  // Either "a" is the slot, with the other a plain word: one of each in all, from two halves.
  frames::Hmm::Counts wanted;
  const int x = corpus.words.find("x"), a = corpus.words.find("a"), slot = frames::symbol_of(0);
  const std::array path = {frames::kEdge, x, a, x, slot, x, frames::kEdge};
  for (std::size_t i = 1; i < path.size(); ++i)
    frames::Hmm::count_step(0, path[i - 1], path[i], 1, wanted);
  frames::Hmm::count_phrase(std::array{a}, 0, 0, 1, wanted);
  std::map<std::pair<frames::Key, std::int64_t>, double> gaps;
  for (const auto& own : counts) gaps[{own.context, own.outcome}] += own.weight;
  for (const auto& own : wanted) gaps[{own.context, own.outcome}] -= own.weight;
  for (const auto& [key, gap] : gaps) EXPECT_NEAR(gap, 0, 1e-9);
}

TEST(Aligner, AloneItTagsNewText) {
  const Prediction found =
      aligner_alone({flights(true)})->predict("please fly to cape town from rome");
  ASSERT_EQ(found.entities.size(), 2);
  EXPECT_EQ(found.entities[0].span.label + found.entities[0].value, "to#3x");
  EXPECT_EQ(found.entities[1].span.label + found.entities[1].value, "from#2x");
}

}  // namespace
}  // namespace reel
