#include "reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

using Tsv = ReaderFixture;

TEST_F(Tsv, IsReadHoweverItWasSaved) {
  for (const char* bytes :
       {"text\tlabel\nsay \"hi\"\t1\n\"bye\t2\n",
        "My data\t\t\r\n\t\t\r\nID\tIntent\tUtterance\r\n\t 1\t\"say "
        "\"\"hi\"\"\"\r\n\t\t\r\n7\t2\t\"bye",
        "\"text\"\t\"label\"\nsay \"hi\"\t\"1\"\t\n\"text\"\t\"label\"\n\"\"\"bye\"\t2\n"}) {
    EXPECT_EQ(write_and_read("a.tsv", bytes), "1: say \"hi\"\n2: \"bye") << bytes;
  }
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.tsv:1: it stands above the header")));
}

TEST_F(Tsv, AMistakeGetsItsLine) {
  EXPECT_EQ(write_and_read("a.tsv", "text\tlabel\nhi\ta\nbye\n"), "error: a.tsv:3: has no label");
  EXPECT_EQ(write_and_read("a.tsv", "text\tlabel\n\ta\n"), "error: a.tsv:2: has no text");
  EXPECT_THAT(write_and_read("a.tsv", "text\tlabel\nhi\tyou\ta\n"),
              StartsWith("error: a.tsv:2: has 3 columns"));
  EXPECT_THAT(write_and_read("a.tsv", "text\tlabel\tintent\nhi\ta\tb\n"),
              HasSubstr("a.tsv:1: it is ambiguous"));
}

TEST_F(Tsv, BareQuotesDoNotSwallowRows) {
  EXPECT_EQ(write_and_read("a.tsv",
                           "text\tlabel\n\"so\ta\nit is 5\"\tb\n\"no\" way\tc\n\"two\nlines\"\td"),
            "a: \"so\nb: it is 5\"\nc: \"no\" way\nd: two\nlines");
}

using Csv = ReaderFixture;

TEST_F(Csv, IsReadHoweverItWasSaved) {
  for (const char* bytes : {
           "text,label\n\"a, b\",007\n5\" disk,1.0\n",
           "Category;Query\r\n007;a, b\r\n;\r\n1.0;\"5\"\" disk\"",
           "sep=|\ntext|label\na, b|007\n5\" disk|1.0\n",
           "\"Bob's\" data, 2024\n\n,sentence, INTENT\n1, \"a, b\" ,007,\n2,5\" disk,1.0\n",
       }) {
    EXPECT_EQ(write_and_read("a.csv", bytes), "007: a, b\n1.0: 5\" disk") << bytes;
  }
  EXPECT_THAT(warnings, ElementsAre(StartsWith("a.csv:1: it stands above the header")));
}

TEST_F(Csv, LinesAreCountedThroughQuotedBreaks) {
  EXPECT_EQ(write_and_read("a.csv", "text,label\r\n\"a\r\n\r\nb\",x\r\nc,y"), "x: a\n\nb\ny: c");
  EXPECT_THAT(examples("a.csv")[1].place, EndsWith("a.csv:5"));
  EXPECT_FALSE(examples("a.csv")[1].tagged);
  EXPECT_THAT(write_and_read("a.csv", "text,label\n\"a,x\nb,y\n\"c\",z\n"),
              StartsWith("error: a.csv:2: a cell opens with a quote"));
  EXPECT_THAT(write_and_read("a.csv", "text,label\na, b,x\n"),
              StartsWith("error: a.csv:2: has 3 columns"));
}

TEST_F(Csv, ColumnsGoByNameOrNumber) {
  EXPECT_THAT(write_and_read("a.csv", "Art;Frage\nx;a\ny;b\n"), HasSubstr("--text-column"));
  options.text_column = "frage";
  options.label_column = "1";
  EXPECT_EQ(read("a.csv"), "x: a\ny: b");
  options.text_column = "2";
  EXPECT_EQ(write_and_read("b.tsv", "x\ta, b\ny\tc, d\nx\te, f\n"), "x: a, b\ny: c, d\nx: e, f");
  EXPECT_EQ(write_and_read("b.csv", "label,text\nx,a\n"), "x: a");
  EXPECT_THAT(warnings, testing::IsEmpty());
  EXPECT_EQ(read("a.csv"), "Art: Frage\nx: a\ny: b");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("if it is a header")));
  options.text_column = "1";
  EXPECT_THAT(read("a.csv"), HasSubstr("cannot be both"));
  options.text_column = "0";
  EXPECT_THAT(read("a.csv"), HasSubstr("count from 1"));
}

TEST_F(Csv, ACellMayListIntents) {
  EXPECT_EQ(write_and_read("a.csv", "text,label\na,x+y\n"), "x+y: a");
  options.multi_label = true;
  EXPECT_EQ(
      write_and_read("a.csv", "text,label\na,x+y\nb,\"x, y,\"\nc,x|c++\nd,\"['x', 'y']\"\ne,\n"),
      "x: y: a\nx: y: b\nx: c++: c\nx: y: d\ne");
  EXPECT_TRUE(examples("a.csv")[4].has_intent_set);
}

TEST_F(Csv, ASplitColumnKeepsTestRowsOut) {
  EXPECT_EQ(write_and_read("a.csv", "text,label,split\na,x,train\nb,y,test\n"), "x: a");
  EXPECT_EQ(write_and_read("a.csv", "text,label,split\na,x,even\nb,y,odd\n"), "x: a\ny: b");
  EXPECT_THAT(write_and_read("a.csv", "text,label,split\na,x,train\nb,y,\n"),
              StartsWith("error: a.csv:3: names no split"));
}

using FastText = ReaderFixture;

TEST_F(FastText, LabelsStandAnywhere) {
  EXPECT_EQ(
      write_and_read("a.txt", "__label__a hi  you\nbye __label__b now\t__label__c __label__b"),
      "a: hi you\nb: c: bye now");
  EXPECT_EQ(write_and_read("a.txt", "__label__a hi\nbye\n"), "error: a.txt:2: has no __label__");
  EXPECT_THAT(write_and_read("a.txt", "__label__ a hi\n"),
              HasSubstr("a.txt:1: __label__ has no name"));
}

}  // namespace
}  // namespace reel
