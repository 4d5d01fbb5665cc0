#include "reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class ConllTest : public ReaderFixture {
 protected:
  std::string by_content(std::string_view bytes) { return write_and_read("a.txt", bytes); }
  std::string by_ending(std::string_view bytes) { return write_and_read("a.conll", bytes); }
};

TEST_F(ConllTest, EveryLayoutGivesTheSameExamples) {
  for (const char* bytes : {
           "to O\nNew B-city\nYork I-city\n\nOslo B-city\n",
           "to\tO\t\nNew \t B-city\nYork   I-city\n \t\n\nOslo\tB-city",
           "O\tto\nB-city\tNew\nI-city\tYork\n\nB-city\tOslo\n",
           "-DOCSTART- -X- O\n\nto TO O\nNew NN I-city\nYork NN I-city\n-DOCSTART-\nOslo NN I-city",
           "to O\nNew B-city\nYork E-city\n\nOslo S-city\n",
           "to O\nNew B-city\nYork L-city\n\nOslo U-city\n",
           "1 to O\n2 New B-city\n4 York I-city\n\n1 Oslo B-city\n",
           "to\tO\nNew  York\tB-city\n\nOslo\tB-city\n",
       }) {
    EXPECT_EQ(by_content(bytes), "to [New York](city)\n[Oslo](city)") << bytes;
  }
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_THAT(examples("a.txt")[1].place, testing::EndsWith("a.txt:4"));
}

TEST_F(ConllTest, WordsMayLookLikeTagsOrComments) {
  EXPECT_EQ(by_content("# O\n1 B-rank\nI-95 B-road\nO O\n\n#tag O\n"),
            "# [1](rank) [I-95](road) O\n#tag");
}

TEST_F(ConllTest, CommentsAreNamed) {
  EXPECT_EQ(by_content("# id = 1\nto _ _ O\n\n# the next\nOslo _ _ B-city\n"), "to\n[Oslo](city)");
  EXPECT_THAT(warnings, ElementsAre("passed over a.txt:1: a comment (2 in this file)"));
}

TEST_F(ConllTest, PlainTagsGiveASpanAWord) {
  const std::string expected = "[big](JJ) [red](JJ) [cats](NNS) [(](-LRB-)\n[go](VB) [!](.)";
  EXPECT_EQ(by_content("big JJ\nred JJ\ncats NNS\n( -LRB-\n\ngo VB\n! .\n"), expected);
  EXPECT_EQ(by_content("JJ big\nJJ red\nNNS cats\n-LRB- (\n\nVB go\n. !\n"), expected);
  EXPECT_EQ(by_content("det a\nnoun cat\n\ndet the\nnoun dog\n"),
            "[a](det) [cat](noun)\n[the](det) [dog](noun)");
  EXPECT_EQ(by_content("to O\nOslo city\n"), "to [Oslo](city)");
}

TEST_F(ConllTest, AnUnclearTagColumnIsNotGuessed) {
  EXPECT_THAT(by_content("B-x a B-y\nO b O\n"), StartsWith("error: a.txt:1: it is ambiguous"));
  EXPECT_THAT(by_ending("a B-x NN\nb O VB\n"), HasSubstr("whether the tags are in column 2 or 3"));
  EXPECT_THAT(by_ending("the det\ncat noun\n"), StartsWith("error: a.conll:1: it is ambiguous"));
  options.format = "conll";
  EXPECT_EQ(read("a.conll"), "[the](det) [cat](noun)");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("took the last")));
}

TEST_F(ConllTest, ErrorsNameTheLine) {
  for (const std::string tag : {"B-", "X-city", "city"}) {
    EXPECT_THAT(by_content("Oslo B-city\n\nBergen " + tag),
                StartsWith("error: a.txt:3: bad tag \"" + tag + "\""));
  }
  EXPECT_EQ(by_content("to O\nOslo\n"),
            "error: a.txt:2: expected a word and a tag, but found only \"Oslo\"");
  EXPECT_EQ(by_content("to O\nNew York B-city\n"),
            "error: a.txt:2: has 3 columns, but line 1 has 2");
  EXPECT_THAT(by_ending("\"to\" \"O\"\n"), HasSubstr("without quotes"));
  EXPECT_EQ(by_ending("-DOCSTART- O\n"), "error: a.conll: holds no examples");
}

TEST_F(ConllTest, OtherFormatsAreNotTakenForIt) {
  for (const char* bytes : {
           "book a flight\tFLY\nplay some jazz\tPLAY\n\nstop the music\tSTOP\n",
           "hi\tgreet\nhey\tgreet\n\nbye\tleave\nciao\tleave\n",
           "hi\tGREET\nbye\tLEAVE\n",
           "Good morning\nDear friends\n\nThank you\nSleep well\n",
       }) {
    EXPECT_THAT(by_content(bytes),
                StartsWith("error: a.txt: format not recognised; the formats are seq"))
        << bytes;
  }
  EXPECT_THAT(by_ending("book a flight\tFLY\n"),
              StartsWith("error: a.conll:1: CoNLL has one word a line"));
}

}  // namespace
}  // namespace reel
