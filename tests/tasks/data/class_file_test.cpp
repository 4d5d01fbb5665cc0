#include "tasks/data/reader_fixture.h"

namespace reel {
namespace {

using ClassFiles = ReaderFixture;

TEST_F(ClassFiles, TheNameIsTheLabelWithAnyEndingButTxt) {
  dir.write("all/good.txt",
            "\xEF\xBB\xBF"
            "fine film\r\n\r\n  # superb ");
  dir.write("all/rt.neg", "dull\n");
  dir.write("all/rt.pos", "fun\n");
  options.format = "lines";
  EXPECT_EQ(read("all"), "good: fine film\ngood: # superb\nrt.neg: dull\nrt.pos: fun");
}

}  // namespace
}  // namespace reel
