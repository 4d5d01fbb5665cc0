#include "tasks/cli/cli_fixture.h"
#include "tasks/trigram/stories.h"

namespace reel {
namespace {

TEST_F(Cli, TrainsEvaluatesAndPredicts) {
  const Result trained =
      train("--dev test --log log.jsonl --cell rnn --layers 2 --bptt 4 --optimizer rmsprop");
  ASSERT_EQ(trained.status, 0) << trained.err;
  EXPECT_EQ(trained.out, "");
  EXPECT_THAT(contents(dir / "model"), HasSubstr(R"(\"cell\":\"rnn\")"));
  EXPECT_THAT(lines_of(contents(dir / "log.jsonl")),
              ElementsAre(StartsWith(R"({"epoch":1,)"), HasSubstr("dev_slot_f1")));
  EXPECT_THAT(shell("reel eval model test --json").out,
              StartsWith(R"({"examples":140,"intent_accuracy":0.)"));
  EXPECT_THAT(shell("reel eval model test").out, ContainsRegex("slot_f1 +[0-9]+\\.[0-9]"));
  EXPECT_THAT(lines_of(shell("reel predict model 'play jazz' hi").out),
              ElementsAre(StartsWith(R"({"text":"play jazz","intent":{"name":")"),
                          StartsWith(R"({"text":"hi",)")));
}

TEST_F(Cli, QuantizesAModelAndHarmsNoOtherFile) {
  ASSERT_EQ(train().status, 0);
  const std::string before = contents(dir / "model");
  const Result result =
      shell("reel quantize model -o small --threads 1 && reel predict small 'play jazz'");
  EXPECT_THAT(result.err, StartsWith("wrote small: "));
  EXPECT_THAT(result.out, StartsWith(R"({"text":"play jazz","intent":{"name":")"));

  dir.write("notes", "mine");
  expect_failure("reel quantize model -o model", 1, "one of the files to read");
  expect_failure("reel quantize small -o model", 1, "small is an int8 model already");
  expect_failure("reel quantize model -o notes", 1, "it is no model");
  expect_failure("reel quantize notes -o small", 1, "not a safetensors file");
  expect_failure("reel quantize model -o absent/small", 1, "No such file");
  EXPECT_EQ(contents(dir / "model"), before);
  EXPECT_EQ(contents(dir / "notes"), "mine");
}

TEST_F(Cli, AnswersEveryLineInOrder) {
  ASSERT_EQ(train().status, 0);
  dir.write("input", "\xEF\xBB\xBFone\r\n\nt\rwo\n\xFF\n" + std::string(2 << 20, 'x') + "\nthree");
  const Result result = shell("reel predict model <input");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(lines_of(result.out),
              ElementsAre(StartsWith(R"({"text":"one",)"),
                          StartsWith(R"({"text":"","intent":{"name":"nlu_fallback")"),
                          StartsWith(R"({"text":"t\rwo",)"), StartsWith(R"({"error":"line 4: )"),
                          HasSubstr("line 5: the text is over the limit"),
                          StartsWith(R"({"text":"three",)")));
}

TEST_F(Cli, TakesTextsAsTheyAreTyped) {
  ASSERT_EQ(train().status, 0);
  const auto text = [](const std::string& expected) {
    return StartsWith(fmt::format(R"({{"text":"{}",)", expected));
  };
  EXPECT_THAT(lines_of(shell("reel predict model '[a] b, c [d]' '[]' ++ '' train -- -b").out),
              ElementsAre(text("[a] b, c [d]"), text("[]"), text("++"), text(""), text("train"),
                          text("-b")));
  EXPECT_THAT(lines_of(shell("printf 'a\\rb\\r' | reel predict model").out),
              ElementsAre(text("a"), text("b")));
}

TEST_F(Cli, ReadsAndLogsThroughPipes) {
  const Result result = shell(
      "printf 'to O\\nOslo B-city\\n' | reel train /dev/stdin -o model --epochs 1 --log "
      "/dev/stdout | cat");
  EXPECT_THAT(result.out, StartsWith(R"({"epoch":1,)")) << result.err;
}

TEST_F(Cli, AnswersALineBeforeTheNextIsSent) {
  ASSERT_EQ(train().status, 0);
  const Result result = shell(
      "mkfifo ask answer; reel predict model --batch 1 <ask >answer & exec 3>ask 4<answer;"
      "echo hello >&3; timeout 60 head -n 1 <&4");
  EXPECT_THAT(result.out, StartsWith(R"({"text":"hello",)"));
}

TEST_F(Cli, NamesTheCauseAndThePlaceInOneLine) {
  dir.write("empty.conll", "");
  dir.write("tag/seq.in", "a b\nc d\n");
  dir.write("tag/seq.out", "O B-x\nO Q-x\n");
  dir.write("short/seq.in", "a\nb\nc\n");
  dir.write("short/label", "x\ny\n");
  dir.write("other/seq.in", "a\n");
  dir.write("other/label", "PLAY\n");
  dir.write("suffix.conll", "New city-B\nYork city-I\n");
  dir.write("bare.conll", "New B\nYork I\n");
  expect_failure("reel train train --dev other -o model", 1, "none of the dev data's intents");
  expect_failure("reel train suffix.conll -o model", 1, "suffix.conll:1: bad tag");
  expect_failure("reel train bare.conll -o model", 1, "bare.conll:1: bad tag");
  expect_failure("reel train missing -o model", 1, "missing: no such file");
  expect_failure("reel train empty.conll -o model", 1, "empty.conll: the file is empty");
  expect_failure("reel train tag -o model", 1, "tag/seq.out:2");
  expect_failure("reel train short -o model", 1, "short/label");
  expect_failure("reel train train -o nowhere/model", 1, "cannot write nowhere/model");
  expect_failure("reel train train -o tag", 1, "cannot write tag");
  expect_failure("reel train train -o model --device cuda:99", 1, "cannot use cuda:99: ");
  expect_failure("reel train train -o model --device cuda:99999999999", 2, "--device");
  expect_failure("reel train train -o model --device cpu --precision tf32", 1, "not tf32");
  expect_failure("reel train train -o model --device cpu --precision bf16", 1, "bf16");
  expect_failure("reel predict missing hello", 1, "cannot load missing");
  expect_failure("reel eval tag/seq.in test", 1, "cannot load tag/seq.in");
  expect_failure("reel train train", 2, "--output");
  expect_failure("reel train train -o model --epochs 0", 2, "--epochs");
  expect_failure("reel train train -o model --lr nan", 2, "--lr");
  expect_failure("reel train train -o model --cell transformer", 2, "--cell");
  expect_failure("reel fly", 2, "fly");
  EXPECT_FALSE(std::filesystem::exists(dir / "model"));
}

TEST_F(Cli, RunsTheTrigramTask) {
  dir.write("corpus.txt", stories::corpus(40, 10));
  dir.write("nbest", "a 1 -1 the cow cow\na 2 -90 the cow\nb 1 0\n");
  dir.write("ref", "a the cow\nb the barn\n");
  ASSERT_EQ(shell("reel trigram dataset corpus.txt -o set --size 100").status, 0);
  ASSERT_EQ(shell("reel trigram train set -o model --hidden 8 --epochs 1 --log log").status, 0);
  EXPECT_THAT(contents(dir / "log"), HasSubstr("dev_loss"));
  EXPECT_THAT(shell("reel eval model set/test.tsv --json").out,
              ContainsRegex(R"("examples":20,.*"calibration_error":0\.)"));
  EXPECT_THAT(
      shell("reel predict model 'The cow'").out,
      ContainsRegex(R"x("name":"(real|fake)".*"word":"cow","start":4,"end":7,"log_odds":)x"));
  EXPECT_THAT(shell("reel trigram compare set --model model --no-networks --plot plot.svg").out,
              ContainsRegex("\\(lm\\) +BiLSTM.*want of --tagger.*bag of POS.*margin +real"));
  EXPECT_THAT(contents(dir / "plot.svg"), StartsWith("<svg"));

  const Result rescored = shell("reel trigram rescore model nbest --ref ref");
  EXPECT_EQ(rescored.out, "a the cow cow\nb\n");
  EXPECT_THAT(rescored.err, HasSubstr("hypothesis 75.00%, rescored 75.00%, best possible 50.00%"));
  EXPECT_EQ(shell("reel trigram rescore model --tune nbest ref nbest").out, "a the cow\nb\n");

  expect_failure("reel trigram dataset corpus.txt -o new --size 9999", 1, "the corpus can give");
  expect_failure("reel trigram dataset ref -o .", 1, "cannot write ./corpus.txt");
  expect_failure("reel trigram train set -o set/real.txt", 1, "cannot write set/real.txt");
  expect_failure("reel trigram compare set --plot model", 2, "must end in .svg");
  expect_failure("reel trigram dataset set/real.txt -o set", 1, "cannot write set/real.txt");
  expect_failure("reel trigram dataset set -o new", 1, "set: is a data set");
  expect_failure("reel trigram dataset corpus.txt -o new --device cuda:99", 1,
                 "cannot use cuda:99");
  ASSERT_EQ(shell("reel train train -o slots --epochs 1 --hidden 8").status, 0);
  EXPECT_THAT(shell("reel trigram compare set --tagger slots").err,
              HasSubstr("train it on parts of speech"));
  expect_failure("reel trigram train train -o model", 1, "train/lm.arpa: no such file");
  expect_failure("reel trigram rescore model ref", 1, "ref:1: expected a whole number");
  expect_failure("reel trigram fly", 2, "trigram fly");
  EXPECT_FALSE(std::filesystem::exists(dir / "new"));
}

TEST_F(Cli, WithoutACardCudaIsRefusedAndAutoTakesTheCpu) {
  const std::string hidden = "export CUDA_VISIBLE_DEVICES=-1; ";
  const Result trained = shell(hidden + "reel train train -o model --epochs 1 --hidden 8");
  EXPECT_EQ(trained.status, 0);
  EXPECT_THAT(trained.err, StartsWith("training on cpu"));
  for (const char* command :
       {"train train -o new", "eval model test", "predict model hi", "check"}) {
    const Result refused = shell(fmt::format("{}reel {} --device cuda", hidden, command));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(lines_of(refused.err),
                ElementsAre(ContainsRegex("cannot use cuda: .*(NVIDIA driver|no CUDA backend)")));
  }
}

TEST_F(Cli, LoadsNoCudaLibraryForTheCpu) {
  ASSERT_EQ(train().status, 0);
  const Result result = shell("LD_DEBUG=libs reel predict model hello");
  EXPECT_THAT(result.err, HasSubstr("libreel_blas"));
  EXPECT_THAT(result.err, testing::Not(HasSubstr("libcu")));
}

TEST_F(Cli, ChecksADevice) {
  EXPECT_THAT(shell("reel check --device cpu --scope quick --kernel crf").out,
              ContainsRegex("failed\ncrf +[1-9][0-9]* +0\n\nAll"));
  EXPECT_EQ(shell("reel check --device cpu --kernel nothing").status, 1);
  const Result text = shell("reel check --device cpu --scope quick");
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, ContainsRegex("\nrecurrent +[1-9][0-9]* +0\n.*All [0-9]+ cases agree"));
  EXPECT_THAT(shell("reel check --device cpu --scope quick --json").out,
              ContainsRegex(R"("passed":true,"kernels":\{"copy":\{"cases":4,"failures":\[\])"));
}

TEST_F(Cli, AFailedRunHarmsNothing) {
  ASSERT_EQ(train().status, 0);
  const std::string good = contents(dir / "model");

  const Result diverged = train("--lr 1000");
  EXPECT_EQ(diverged.status, 1);
  EXPECT_THAT(diverged.err, HasSubstr("diverged"));
  const Result full =
      shell("trap '' XFSZ; ulimit -f 16; reel train train -o model --epochs 1 --hidden 8");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write model"));
  expect_failure("reel train train -o model --log model", 1, "both name");
  EXPECT_TRUE(contents(dir / "model") == good);
  EXPECT_EQ(shell("ls -A").out, ".err\n.out\nmodel\ntest\ntrain\n");

  dir.write("own/seq.in", "a\nb\n");
  dir.write("own/label", "x\ny\n");
  dir.write("first.conll", "to O\nOslo B-city\n");
  expect_failure("reel train -o first.conll own", 1, "is no model");
  expect_failure("reel train own -o own/label", 1, "one of the files to read");
  expect_failure("reel train own -o model --log own/seq.in", 1, "one of the files to read");
  EXPECT_EQ(contents(dir / "own/label") + contents(dir / "own/seq.in"), "x\ny\na\nb\n");
  expect_failure("reel predict model hello >/dev/full", 1, "cannot write to standard output");
}

}  // namespace
}  // namespace reel
