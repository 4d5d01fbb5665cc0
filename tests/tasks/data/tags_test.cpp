#include <gmock/gmock.h>
#include <reel/kernels/error.h>
#include <reel/tasks/data/tags.h>

namespace reel {
namespace {

using testing::ElementsAre;

std::vector<std::string> tags_of(std::string_view text, const std::vector<Span>& spans,
                                 Splitting splitting = Splitting::words) {
  return spans_to_tags(tokenize(text, splitting), spans);
}

std::vector<TokenSpan> spans_of(const std::vector<std::string>& tags) {
  return tags_to_spans(tags);
}

TEST(SpansToTags, AdjacentSpansStayTwo) {
  EXPECT_THAT(tags_of("Oslo Bergen", {{0, 4, "city"}, {5, 11, "city"}}),
              ElementsAre("B-city", "B-city"));
}

TEST(SpansToTags, ASpanHoldsItsComma) {
  EXPECT_THAT(tags_of("to Austin, Texas.", {{3, 16, "city"}}),
              ElementsAre("O", "B-city", "I-city", "I-city", "O"));
}

TEST(SpansToTags, SpansInsideWords) {
  EXPECT_THAT(tags_of("call Nora's", {{5, 9, "name"}}), ElementsAre("O", "B-name", "O", "O"));
  EXPECT_THAT(tags_of("明天去大阪", {{3, 5, "city"}}),
              ElementsAre("O", "O", "O", "B-city", "I-city"));
}

TEST(SpansToTags, ATokenBelongsToTheFirstSpanThatOverlapsIt) {
  EXPECT_THAT(tags_of("5kg net", {{0, 1, "amount"}, {1, 7, "unit"}}, Splitting::white_space),
              ElementsAre("B-amount", "B-unit"));
  EXPECT_THAT(tags_of("Oslo", {{2, 2, "empty"}}), ElementsAre("O"));
}

TEST(TagsToSpans, AnInsideTagStartsASpanWhereItContinuesNone) {
  EXPECT_THAT(spans_of({"I-a", "I-a", "O", "I-a", "I-b", "B-b", "I-b"}),
              ElementsAre(TokenSpan{0, 2, "a"}, TokenSpan{3, 4, "a"}, TokenSpan{4, 5, "b"},
                          TokenSpan{5, 7, "b"}));
}

TEST(TagsToSpans, ReadsEndAndSingleTags) {
  const auto expected =
      ElementsAre(TokenSpan{0, 3, "a"}, TokenSpan{3, 4, "a"}, TokenSpan{4, 5, "a"});
  EXPECT_THAT(spans_of({"B-a", "I-a", "E-a", "S-a", "I-a"}), expected);
  EXPECT_THAT(spans_of({"B-a", "I-a", "L-a", "U-a", "U-a"}), expected);
  EXPECT_THAT(spans_of({"B-a", "M-a", "E-a", "S-a", "S-a"}), expected);
}

TEST(TagsToSpans, RefusesOtherTags) {
  for (const char* tag : {"", "B-", "X-city", "city"}) EXPECT_THROW(spans_of({tag}), Error);
}

}  // namespace
}  // namespace reel
