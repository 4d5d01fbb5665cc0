#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/text/tokenizer.h>
#include <reel/tasks/text/unicode.h>

#include <string>

namespace reel {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The tokens, with a bar between them.
std::string split(std::string_view text, Splitting splitting = Splitting::words) {
  std::string joined;
  for (const Token& token : tokenize(text, splitting)) {
    EXPECT_EQ(substring(text, token.start, token.end), token.text);
    joined += (joined.empty() ? "" : "|") + std::string(token.text);
  }
  return joined;
}

TEST(Tokenizer, WhiteSpaceSplitsAtNothingElse) {
  EXPECT_EQ(split("  Nora's\t5kg,\u00A0a\u3000大阪\u2028b\u0085c\r\n", Splitting::white_space),
            "Nora's|5kg,|a|大阪|b|c");
  EXPECT_EQ(split("a\u200Bb", Splitting::white_space), "a\u200Bb");
}

TEST(Tokenizer, BlankTextHasNoTokens) {
  for (const Splitting splitting : {Splitting::white_space, Splitting::words}) {
    EXPECT_THAT(tokenize("", splitting), IsEmpty());
    EXPECT_THAT(tokenize(" \t\u00A0", splitting), IsEmpty());
  }
}

TEST(Tokenizer, OffsetsCountCodePoints) {
  for (const Splitting splitting : {Splitting::white_space, Splitting::words}) {
    EXPECT_THAT(tokenize("🚕 to Zürich", splitting),
                ElementsAre(Token{"🚕", 0, 1}, Token{"to", 2, 4}, Token{"Zürich", 5, 11}));
  }
}

TEST(Tokenizer, PartsLettersDigitsAndMarks) {
  EXPECT_EQ(split("call Nora's phone"), "call|Nora|'|s|phone");
  EXPECT_EQ(split("add 15kg"), "add|15|kg");
  EXPECT_EQ(split("+7 -7 $3.50?!"), "+|7|-|7|$|3|.|50|?|!");
  EXPECT_EQ(split("٣٤كم"), "٣٤|كم");
}

TEST(Tokenizer, UnspacedScriptsGoClusterByCluster) {
  EXPECT_EQ(split("明天去大阪"), "明|天|去|大|阪");
  EXPECT_EQ(split("iPhoneを買う"), "iPhone|を|買|う");
  EXPECT_EQ(split("ที่นี่"), "ที่|นี่");
  EXPECT_EQ(split("서울 날씨"), "서울|날씨");
}

TEST(Tokenizer, KeepsClustersWhole) {
  EXPECT_EQ(split("दिल्ली का मौसम"), "दिल्ली|का|मौसम");
  EXPECT_EQ(split("ok👍🏽👍"), "ok|👍🏽|👍");
  EXPECT_EQ(split("👩\u200D💻🇳🇴🇸🇪"), "👩\u200D💻|🇳🇴|🇸🇪");
  EXPECT_EQ(split("21\uFE0F\u20E33"), "2|1\uFE0F\u20E3|3");
  EXPECT_EQ(split("می\u200Cروم"), "می\u200Cروم");
}

TEST(Tokenizer, InvisibleCharactersAreSpace) {
  EXPECT_EQ(split("\uFEFFto\u200BOslo\u200E \x01now"), "to|Oslo|now");
  EXPECT_EQ(split("Ham\u00ADburg\u00AD \u00AD"), "Ham\u00ADburg");
}

TEST(Tokenizer, KeepsAnAccentThatStandsOnASpace) { EXPECT_EQ(split("a \u0301 b"), "a|\u0301|b"); }

TEST(Tokenizer, NfcAndNfdGiveTheSameTokens) {
  const std::string nfd = "Zu\u0308rich =\u0338 か\u3099く \u1112\u1161\u11AB\u1100\u1173\u11AF";
  EXPECT_EQ(split(normalize(nfd)), "Zürich|≠|が|く|한글");
  EXPECT_EQ(normalize(split(nfd)), "Zürich|≠|が|く|한글");
  EXPECT_EQ(tokenize(nfd, Splitting::words).front().end, 7);
}

TEST(Tokenizer, RefusesInvalidUtf8) {
  for (const char* text : {"caf\xE9", "\x80", "a \xE2\x82", "\xC0\xAF", "\xED\xA0\x80"}) {
    EXPECT_THROW(tokenize(text, Splitting::white_space), Error);
    EXPECT_THROW(tokenize(text, Splitting::words), Error);
  }
}

}  // namespace
}  // namespace reel
