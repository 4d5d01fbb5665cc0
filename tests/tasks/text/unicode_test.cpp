#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/text/unicode.h>

namespace reel {
namespace {

TEST(Unicode, FoldJoinsTheWaysToTypeAWord) {
  EXPECT_EQ(fold("New-YORK_1"), "new-york_1");
  EXPECT_EQ(fold("ZU\u0308RICH"), "zürich");
  EXPECT_EQ(fold("Straße"), "strasse");
  EXPECT_EQ(fold("Ｏｓｌｏ５"), "oslo5");
  EXPECT_EQ(fold("“Nora’s”"), "\"nora's\"");
  EXPECT_EQ(fold("\uFEFFHam\u00ADburg"), "hamburg");
  EXPECT_EQ(fold("दिल्ली"), "दिल्ली");
}

TEST(Unicode, FoldNeverEmptiesAWord) {
  EXPECT_EQ(fold("\u200B"), "\u200B");
  EXPECT_EQ(fold(""), "");
}

TEST(Unicode, NormalizeOnlyComposes) {
  EXPECT_EQ(normalize("Zu\u0308rich"), "Zürich");
  EXPECT_EQ(normalize("Ｏ’ß"), "Ｏ’ß");
}

TEST(Unicode, NormalizesAnEndlessRunOfMarks) {
  std::string word = "x";
  for (int i = 0; i < 100'000; ++i) word += "\u0301\u0316";
  EXPECT_EQ(normalize(word).size(), word.size());
}

TEST(Unicode, SubstringCountsCodePoints) {
  EXPECT_EQ(substring("🚕 to Zürich", 5, 11), "Zürich");
  EXPECT_EQ(substring("🚕 to", 0, 1), "🚕");
  EXPECT_EQ(substring("🚕 to", 2, 99), "to");
  EXPECT_EQ(substring("🚕 to", 9, 12), "");
  EXPECT_EQ(substring("🚕 to", 3, 2), "");
}

TEST(Unicode, CodePoints) {
  EXPECT_THAT(code_points("aü大🚕"), testing::ElementsAre("a", "ü", "大", "🚕"));
  EXPECT_THAT(code_points(""), testing::IsEmpty());
}

TEST(Unicode, Casing) {
  EXPECT_EQ(casing("42"), Casing::none);
  EXPECT_EQ(casing("大阪"), Casing::none);
  EXPECT_EQ(casing("été"), Casing::lower);
  EXPECT_EQ(casing("Été"), Casing::title);
  EXPECT_EQ(casing("I"), Casing::title);
  EXPECT_EQ(casing("U.S."), Casing::upper);
  EXPECT_EQ(casing("iPhone"), Casing::mixed);
  EXPECT_EQ(casing("McCoy"), Casing::mixed);
}

TEST(Unicode, Shape) {
  EXPECT_EQ(shape("10:30pm"), "00.00a");
  EXPECT_EQ(shape("123456789-12"), "000000.00");
  EXPECT_EQ(shape("€5+"), "$0$");
  EXPECT_EQ(shape("nora's"), "a.a");
  EXPECT_EQ(shape("दिल्ली"), "a");
  EXPECT_EQ(shape("👍"), "$");
}

TEST(Unicode, RefusesInvalidUtf8) {
  EXPECT_THROW(fold("caf\xE9"), Error);
  EXPECT_THROW(normalize("caf\xE9"), Error);
  EXPECT_THROW(code_points("caf\xE9"), Error);
}

}  // namespace
}  // namespace reel
