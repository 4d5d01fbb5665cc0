#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/text/vocabulary.h>

namespace reel {
namespace {

TEST(Vocabulary, NumbersEntriesInOrder) {
  Vocabulary words;
  EXPECT_EQ(words.find("to"), -1);
  EXPECT_EQ(words.add("to"), 0);
  EXPECT_EQ(words.add(""), 1);
  EXPECT_EQ(words.add("to"), 0);
  EXPECT_EQ(words.find(""), 1);
  EXPECT_EQ(words.find("from"), -1);
  EXPECT_EQ(words[0], "to");
  EXPECT_THAT(words.entries(), testing::ElementsAre("to", ""));
}

TEST(Vocabulary, FindsEveryEntryAfterGrowingAndReloading) {
  constexpr int kSize = 5000;
  Vocabulary grown;
  for (int i = 0; i < kSize; ++i) ASSERT_EQ(grown.add(std::to_string(i)), i);
  const Vocabulary loaded(grown.entries());
  EXPECT_EQ(loaded.size(), kSize);
  for (int i = 0; i < kSize; ++i) {
    ASSERT_EQ(grown.find(std::to_string(i)), i);
    ASSERT_EQ(loaded.find(std::to_string(i)), i);
  }
}

TEST(Vocabulary, ACopyStandsAlone) {
  Vocabulary original({"a", "b", "c"});
  Vocabulary copy = original;
  original = Vocabulary();
  EXPECT_EQ(copy.find("b"), 1);
  EXPECT_EQ(copy.add("d"), 3);
  EXPECT_EQ(original.find("d"), -1);
}

TEST(Vocabulary, RefusesADuplicate) { EXPECT_THROW(Vocabulary({"a", "b", "a"}), Error); }

}  // namespace
}  // namespace reel
