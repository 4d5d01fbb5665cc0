// Synonyms, lookup tables, regexes, roles and groups, from a Rasa file to a saved model's answers.

#include <gmock/gmock.h>
#include <reel/tasks/json.h>

#include "slots/patterns.h"
#include "support/temp_dir.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Hinted : public testing::Test {
 protected:
  void train(const std::string& items) {
    const Dataset data = read_dataset(std::array{dir.write("nlu.yml", "nlu:\n" + items)});
    ModelListener listener;
    listener.on_note = [&](const std::string& note) { notes += note; };
    Settings settings = small(300);
    settings.training.optimizer.learning_rate = 0.01;
    train_model(Device::cpu(), data.examples, {}, settings, listener, data.hints)
        .save(dir / "model");
    predictor = load_predictor(dir / "model");
  }

  /// Each as "type/role/group=value".
  std::vector<std::string> slots_of(std::string_view text) const {
    std::vector<std::string> found;
    for (const auto& [span, value, confidence, example] : predictor->predict(text).entities) {
      found.push_back(fmt::format("{}/{}/{}={}", span.label, span.role, span.group, value));
    }
    return found;
  }

  TempDir dir;
  std::string notes;
  std::unique_ptr<TextPredictor> predictor;
};

TEST_F(Hinted, EachTypeHasItsOwnSynonyms) {
  train(R"(- intent: go
  examples: |
    - fly to [ny](city:New York)
    - fly to [Oslo](city)
    - fly to [Los Angeles](city)
- intent: cheer
  examples: |
    - cheer for [ny]{"entity": "team", "value": "Yankees"}
    - cheer for [Ajax](team)
- synonym: Los Angeles
  examples: |
    - L.A.
)");
  EXPECT_THAT(slots_of("fly to NY"), ElementsAre("city//=New York"));
  EXPECT_THAT(slots_of("cheer for ny"), ElementsAre("team//=Yankees"));
  EXPECT_THAT(slots_of("fly to l.a."), ElementsAre("city//=Los Angeles"));
  EXPECT_THAT(slots_of("fly to LOS angeles"), ElementsAre("city//=Los Angeles"));
  EXPECT_THAT(slots_of("fly to Oslo"), ElementsAre("city//=Oslo"));
}

TEST_F(Hinted, RolesAndGroupsFollowTheContext) {
  train(R"(- intent: go
  examples: |
    - from [Oslo]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to", "group": "1"}
    - to [Bern]{"entity": "city", "role": "to", "group": "1"} from [Lima]{"entity": "city", "role": "from"}
)");
  EXPECT_THAT(slots_of("from Rome to Oslo"), ElementsAre("city/from/=Rome", "city/to/1=Oslo"));
  EXPECT_THAT(predictor->labels().slot_types, ElementsAre("city"));
  EXPECT_THAT(to_json(predictor->predict("to Oslo from Rome")),
              HasSubstr(R"("role":"to","group":"1")"));
}

TEST_F(Hinted, ALargeLookupTableDecidesWhatTheContextCannot) {
  std::string items = R"(- intent: find
  examples: |
    - find [apples](food)
    - find [bread](food)
    - find [cheese](food)
    - find [dora](name)
    - find [emil](name)
    - find [fay](name)
- lookup: food
  examples: |
    - apples
    - quince jam
    - quince
    - quince
    - yuzu
- lookup: name
  examples: |
    - dora
    - xochitl
)";
  for (int i = 0; i < 100'000; ++i) {
    items += "    - ";
    for (int shift = 0; shift < 20; shift += 4) items += static_cast<char>('a' + (i >> shift & 15));
    items += "son\n";
  }
  train(items);
  EXPECT_THAT(slots_of("find yuzu"), ElementsAre("food//=yuzu"));
  EXPECT_THAT(slots_of("find xochitl"), ElementsAre("name//=xochitl"));
  EXPECT_THAT(slots_of("yuzu"), ElementsAre("food//=yuzu"));
  EXPECT_THAT(slots_of("find quince jam"), ElementsAre("food//=quince jam"));
  EXPECT_THAT(slots_of("find pppgbson"), ElementsAre("name//=pppgbson"));
}

TEST_F(Hinted, ARegexDecidesWhatTheShapeCannot) {
  train(R"(- intent: track
  examples: |
    - track [90417](order)
    - track [93852](order)
    - track [96638](order)
    - track [40429](zip)
    - track [13875](zip)
    - track [26693](zip)
- regex: order
  examples: |
    - \b9\d{4}\b
    - (?<!a)b
)");
  EXPECT_THAT(slots_of("track 91111"), ElementsAre("order//=91111"));
  EXPECT_THAT(slots_of("track 79999"), ElementsAre("zip//=79999"));
  EXPECT_THAT(notes, HasSubstr("RE2 cannot read the regex order"));
}

TEST(Patterns, MarkTheTokensThatAMatchTouches) {
  const auto find = [](const std::string& regex, std::string_view text) {
    Patterns patterns;
    patterns.add("p", regex);
    std::vector<TokenSpan> found;
    patterns.find(text, tokenize(text, Splitting::words), found);
    std::vector<int> ends;
    for (const TokenSpan& span : found) ends.insert(ends.end(), {span.first, span.last});
    return ends;
  };
  EXPECT_THAT(find(R"([A-Z]+-\d+)", "é AB-12, C-3"), ElementsAre(1, 4, 5, 8));
  EXPECT_THAT(find("l", "a hello"), ElementsAre(1, 2));
  EXPECT_THAT(find("x*", "ab x"), ElementsAre(1, 2));
  EXPECT_THAT(find(" ", "a b "), ElementsAre());
}

}  // namespace
}  // namespace reel
