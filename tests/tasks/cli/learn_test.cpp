#include "tasks/cli/cli_fixture.h"

namespace reel {
namespace {

TEST_F(Cli, ALessonIsPrintedAndWrittenAsAPageThatLoadsNothing) {
  const Result result = shell("reel learn hello -o page.html");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("writes \"hello\""));
  EXPECT_THAT(contents(dir / "page.html"),
              AllOf(HasSubstr("<svg"), Not(ContainsRegex("src=|<script|url\\(|href=\"[^d]"))));
  EXPECT_THAT(lines_of(shell("reel learn bptt --json").out),
              ElementsAre(HasSubstr("\"gap_to_tape\":")));
}

TEST_F(Cli, TheGatesOfOnesOwnModelShowMarkupAsText) {
  ASSERT_EQ(train("--preset plain --cell gru").status, 0);
  const Result result = shell(
      R"~(reel learn gates --model model -o page.html --text "<script>a()</script> &lt; $(printf '\033[2J')")~");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("The reset gate"), HasSubstr("backward"), Not(HasSubstr("\033"))));
  EXPECT_THAT(contents(dir / "page.html"),
              AllOf(HasSubstr("&lt;script&gt;a()"), HasSubstr("&amp;lt;"),
                    Not(HasSubstr("<script")), Not(HasSubstr("\033"))));
}

TEST_F(Cli, LessonsNameMistakes) {
  expect_failure("reel learn juggling", 2, "gradcheck");
  expect_failure("reel learn hello --text hi", 2, "only the gates lesson");
  expect_failure("reel learn hello -o model.reel", 2, "must end in .html");
  expect_failure("reel learn hello -o missing/page.html", 1, "cannot write");
  expect_failure("reel learn gates --text ''", 1, "from 1 to 1000 tokens");
  ASSERT_EQ(train("--cell mlp").status, 0);
  expect_failure("reel learn gates --model model", 1, "MLP");
}

}  // namespace
}  // namespace reel
