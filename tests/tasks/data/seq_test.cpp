#include "reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class SeqTest : public ReaderFixture {
 protected:
  /// A null file is left out.
  std::string read_seq(const char* texts, const char* labels, const char* tags = nullptr) {
    std::filesystem::remove_all(dir / "d");
    if (texts != nullptr) dir.write("d/seq.in", texts);
    if (labels != nullptr) dir.write("d/label", labels);
    if (tags != nullptr) dir.write("d/seq.out", tags);
    return read("d");
  }
};

TEST_F(SeqTest, ReadsIntentsAndSlots) {
  const std::string expected = "fly#fare: 🚕 to [São Paulo](city)\ngreet: hi";
  EXPECT_EQ(read_seq(" 🚕  to\tSão Paulo \nhi", "fly#fare \ngreet\n", "O O  B-city I-city \nO\n"),
            expected);
  EXPECT_EQ(read("d/"), expected);
  EXPECT_EQ(read("d/seq.in"), expected);
  EXPECT_THAT(examples("d")[0].spans, ElementsAre(Span{5, 14, "city"}));
  EXPECT_TRUE(examples("d")[1].tagged);
  EXPECT_THAT(examples("d")[1].place, testing::EndsWith("d/seq.in:2"));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(SeqTest, MultiLabelSplitsAtSignsInsideALabel) {
  options.multi_label = true;
  EXPECT_EQ(read_seq("a\nb\nc\nd\n", "fly#fare#fly\nc#\n+7\nx+y\n"),
            "fly: fare: a\nc#: b\n+7: c\nx: y: d");
}

TEST_F(SeqTest, EitherSideMayBeAbsent) {
  EXPECT_EQ(read_seq("to Oslo\n", "book a flight\n"), "book a flight: to Oslo");
  EXPECT_FALSE(examples("d")[0].tagged);
  EXPECT_EQ(read_seq("to Oslo\n", nullptr, "O B-city\n"), "to [Oslo](city)");
  EXPECT_EQ(read_seq("to Oslo\n", nullptr, "ADP PROPN\n"), "[to](ADP) [Oslo](PROPN)");
}

TEST_F(SeqTest, LabelsAreComposedButTextIsNot) {
  EXPECT_EQ(read_seq("e\u0301\n", "\u00A0cafe\u0301\n", "B-e\u0301\n"), "café: [e\u0301](é)");
}

TEST_F(SeqTest, BlankLinesThatCannotMisleadAreSkipped) {
  EXPECT_EQ(read_seq("a\n\nb\n", "x\n \ny\n\n\n"), "x: a\ny: b");
  EXPECT_EQ(read_seq("\na\n\nb\n", "x\ny\n"), "x: a\ny: b");
}

TEST_F(SeqTest, ABlankLineBesideAFilledOneIsAnError) {
  EXPECT_THAT(read_seq("a\nb\nc\n", "x\n\nz\n"), StartsWith("error: d/label:2: missing label"));
  EXPECT_THAT(read_seq("a\n\nc\n", "x\ny\nz\n"), StartsWith("error: d/seq.in:2: missing text"));
  EXPECT_THAT(read_seq("a\n\nc\nd\n", "x\ny\n\nw\n"),
              StartsWith("error: d/seq.in:2: missing text"));
}

TEST_F(SeqTest, UnequalLineCounts) {
  EXPECT_EQ(read_seq("a\nb\nc\n", "x\ny\n"),
            "error: d/seq.in:3: missing label: the line counts differ, 3 here and 2 in d/label");
  EXPECT_EQ(read_seq("a\n", nullptr, "O\nO\n"),
            "error: d/seq.out:2: missing text: the line counts differ, 2 here and 1 in d/seq.in");
  EXPECT_THAT(read_seq("a\n", ""), StartsWith("error: d/seq.in:1: missing label"));
}

TEST_F(SeqTest, UnequalWordAndTagCounts) {
  EXPECT_EQ(read_seq("a\nb c\n", nullptr, "O\nO\n"),
            "error: d/seq.out:2: the tag count is 1, but the word count in d/seq.in:2 is 2");
}

TEST_F(SeqTest, BadTags) {
  for (const std::string tag : {"B-", "X-city", "city", "b-city", "B_city", "0"}) {
    EXPECT_THAT(read_seq("a\nb\n", nullptr, ("B-city\n" + tag).c_str()),
                StartsWith("error: d/seq.out:2: bad tag \"" + tag + "\""));
  }
}

TEST_F(SeqTest, MissingAndEmptyFiles) {
  EXPECT_THAT(read_seq(nullptr, "x\n"), StartsWith("error: d/seq.in: is missing"));
  EXPECT_THAT(read_seq("a\n", nullptr),
              StartsWith("error: d/seq.in: has neither label nor seq.out"));
  EXPECT_EQ(read_seq("\n", "x\n"), "error: d/seq.in: the file is empty");
}

TEST_F(SeqTest, OnlySeqInStandsForTheFolder) {
  read_seq("a\n", "x\n");
  EXPECT_THAT(read("d/label"), StartsWith("error: d/label: name the seq folder"));
}

TEST_F(SeqTest, WarnsOfOtherFilesAndRefusesTwins) {
  dir.write("d/seq.in", "a\n");
  dir.write("d/label", "x\n");
  dir.write("d/seq.out.txt", "O\n");
  EXPECT_EQ(read("d"), "x: a");
  EXPECT_THAT(warnings, ElementsAre(StartsWith("passed over d/seq.out.txt")));
  dir.write("d/label.gz", "y\n");
  EXPECT_THAT(read("d"), StartsWith("error: d/label: label.gz stands beside it"));
}

}  // namespace
}  // namespace reel
