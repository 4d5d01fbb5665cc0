#include "tasks/cli/cli_fixture.h"

namespace reel {
namespace {

class LmCli : public Cli {
 protected:
  LmCli() {
    std::string text;
    for (int i = 0; i < 40; ++i) text += "One café, two cafés.\nDon't stop!\n";
    dir.write("text", text);
  }
};

TEST_F(LmCli, TrainsScoresAndSamplesBothUnits) {
  for (const std::string unit : {"char", "word"}) {
    const Result trained = shell(
        "reel lm train text -o lm --dev text --hidden 24 --bptt 16 --epochs 12 --lr 0.02 --unit " +
        unit);
    ASSERT_EQ(trained.status, 0) << trained.err;
    EXPECT_EQ(shell("reel lm sample lm --prompt 'One café, two' --temperature 0 | head -3").out,
              "One café, two cafés.\nDon't stop!\nOne café, two cafés.\n");
    EXPECT_EQ(shell("reel quantize lm -o lm8 && reel lm sample lm8 --prompt 'One café, two' "
                    "--temperature 0 | head -2")
                  .out,
              "One café, two cafés.\nDon't stop!\n");
    EXPECT_THAT(shell("reel eval lm text --json").out,
                HasSubstr(unit == "char" ? R"("bits_per_char":0.)" : R"("perplexity":1.)"));
    const Result unknown = shell("reel lm sample lm --prompt 'One ж' --length 0");
    EXPECT_EQ(unknown.out, "One ж\n");
    EXPECT_THAT(unknown.err, HasSubstr("does not know"));
  }
  expect_failure("reel predict lm hello", 1, "reel lm sample");
}

TEST_F(LmCli, TextAsPeopleSaveItGivesTheSameModel) {
  const Result result = shell(R"(
    printf '\357\273\277' >dirty; sed 's/$/\r/; s/é/e\xcc\x81/g' text | head -c -2 >>dirty; gzip dirty
    reel lm train text -o a --hidden 4 --epochs 1 && reel lm train dirty.gz -o b --hidden 4 --epochs 1 && cmp a b)");
  EXPECT_EQ(result.status, 0) << result.err << result.out;
}

TEST_F(LmCli, NamesMistakesAndLosesNothing) {
  dir.write("other",
            "Pr\xe9"
            "cieux, and not UTF-8.\n");
  expect_failure("reel lm train -o other text", 1, "is no model");
  expect_failure("reel lm train text -o lm --log other", 1, "is no log");
  EXPECT_EQ(contents(dir / "other"),
            "Pr\xe9"
            "cieux, and not UTF-8.\n");
  expect_failure("reel lm train text -o text", 1, "one of the files to read");
  expect_failure("echo >empty; reel lm train empty -o lm", 1, "holds no text");
  expect_failure("reel lm train text -o lm --cell mlp", 2, "--cell");
  expect_failure("reel lm sample lm --temperature -1", 2, "--temperature");
  ASSERT_EQ(train().status, 0);
  expect_failure("reel lm sample model", 1, "not language");
}

}  // namespace
}  // namespace reel
