#include <gtest/gtest.h>

#include "lm/sentences.h"
#include "lm/word_classes.h"
#include "support/devices.h"
#include "tasks/trigram/stories.h"

namespace reel {
namespace {

TEST(WordClasses, WordsThatFollowTheSameWordsShareOne) {
  const Text text(stories::corpus(1, 500) + "zebra\n");
  const std::vector<int> classes = find_word_classes(text.documents[0], text.words.size());
  const auto of = [&](const char* word) { return classes[text.words.find(word)]; };
  EXPECT_EQ(of("then"), of("later"));
  EXPECT_EQ(of("they"), of("she"));
  EXPECT_NE(of("then"), of("she"));
  EXPECT_EQ(of("zebra"), classes[kUnknownWord]);
}

// Each direction's sum holds only if it cannot see the word that it is asked about.
TEST(LanguageModel, EachWaysProbabilitiesSumToOneWhateverLiesBeyond) {
  on_every_device([](Context& context) {
    const LanguageModel model(context, {0, 0, 1, 2, 1, 2, 2},
                              {.embedding = 4, .hidden = 5, .both_ways = true});
    model.start_from(std::array{0, 0, 90'000, 5'000, 30'000, 1'000, 70'000});
    std::vector<WordIds> sentences = {{4, 3, 6}, {4, 4}, {4, 5, 5, 5},
                                      {4, 6},    {4},    {4, kUnknownWord}};
    const std::vector<BothWays> ahead = log_probs(model, context, sentences);
    for (WordIds& sentence : sentences) std::ranges::reverse(sentence);
    const std::vector<BothWays> behind = log_probs(model, context, sentences);
    double forward = std::exp(ahead[4].forward[1]);  // of the end
    double backward = std::exp(behind[4].backward[1]);
    for (std::size_t i = 0; i < 4; ++i) {
      forward += std::exp(ahead[i].forward[1]);
      backward += std::exp(behind[i].backward[sentences[i].size() - 2]);
    }
    EXPECT_NEAR(forward, 1, 2e-5);  // the two marks that cannot come have next to nothing
    EXPECT_NEAR(backward, 1, 2e-5);
    EXPECT_EQ(ahead[5].forward[1], 0);
    EXPECT_EQ(behind[5].backward[0], 0);
  });
}

}  // namespace
}  // namespace reel
