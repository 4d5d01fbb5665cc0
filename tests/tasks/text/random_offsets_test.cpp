// Offsets count the code points of the text as it was given, whatever that holds.

#include <reel/tasks/text/tokenizer.h>

#include <algorithm>

#include "support/random_text.h"
#include "tasks/nlu/sample.h"

namespace reel {
namespace {

/// Code points [start, end), found without the library's help.
std::string cut(std::string_view text, int start, int end) {
  std::string part;
  int at = -1;
  for (const char byte : text) {
    if ((byte & 0xC0) != 0x80) ++at;
    if (start <= at && at < end) part += byte;
  }
  EXPECT_LE(end, at + 1);
  return part;
}

TEST(RandomOffsets, OfTokensSliceBackToTheirText) {
  for_each_seed(10'000, [](Dice& dice) {
    const std::string text = random_text(dice, 20, std::array{"Oslo", "15", "\r\n", "\u20E3"});
    for (const Splitting splitting : {Splitting::white_space, Splitting::words}) {
      int at = 0;
      for (const Token& token : tokenize(text, splitting)) {
        EXPECT_TRUE(at <= token.start && token.start < token.end) << text;
        EXPECT_EQ(cut(text, token.start, token.end), token.text);
        at = token.end;
      }
    }
  });
}

TEST(RandomOffsets, OfEntitiesSliceBackToTheirValues) {
  const std::vector<Example> examples = sample("train");
  std::vector<std::string> phrases;
  for (const Example& example : examples) {
    for (const Span& span : example.spans)
      phrases.push_back(cut(example.text, span.start, span.end));
    phrases.push_back(example.text);
  }
  for (const char* preset : {"default", "plain"}) {
    Predictor predictor(train_model(Device::cpu({.threads = 1}), examples, {}, small(6, preset)));
    int found = 0;
    for_each_seed(1000, [&](Dice& dice) {
      const std::string text = random_text(dice, 12, phrases);
      const Prediction prediction = predictor.predict(text);
      EXPECT_EQ(prediction.text, text);
      int at = 0;
      for (const Entity& entity : prediction.entities) {
        const Span& span = entity.span;
        EXPECT_TRUE(at <= span.start && span.start < span.end) << text;
        EXPECT_EQ(cut(text, span.start, span.end), entity.value);
        at = span.end;
        ++found;
      }
    });
    EXPECT_GT(found, 200) << preset;
  }
}

}  // namespace
}  // namespace reel
