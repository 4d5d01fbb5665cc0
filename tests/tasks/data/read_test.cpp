// What holds for every format: bytes, folders, options and limits.

#include <zlib.h>

#include "reader_fixture.h"

namespace reel {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class ReadTest : public ReaderFixture {
 protected:
  fs::path write_gzip(const std::string& name, std::string_view bytes) {
    fs::path path = dir.write(name, "");
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
    return path;
  }
};

TEST_F(ReadTest, LineEndsAndBomsChangeNothing) {
  for (const char* bytes :
       {"a O\nb B-x\n\nc O", "a O\r\nb B-x\r\n\r\nc O\r\n", "a O\rb B-x\r\rc O\r",
        "a O\r\r\nb B-x\r\r\n\r\r\nc O", "\uFEFFa O\nb B-x\n\n\uFEFFc O\n"}) {
    EXPECT_EQ(write_and_read("a.txt", bytes), "a [b](x)\nc");
    EXPECT_THAT(examples("a.txt")[1].place, testing::EndsWith(":4"));
  }
}

TEST_F(ReadTest, Gzip) {
  write_gzip("a.gz", "Oslo B-city\n");
  EXPECT_EQ(read("a.gz"), "[Oslo](city)");
  write_gzip("d/seq.in.gz", "Oslo\n");
  write_gzip("d/seq.out.gz", "B-city\n");
  dir.write("d/label", "fly\n");
  EXPECT_EQ(read("d"), "fly: [Oslo](city)");
  EXPECT_EQ(read("d/seq.in.gz"), "fly: [Oslo](city)");
}

TEST_F(ReadTest, BrokenGzip) {
  const fs::path path = write_gzip("a.gz", "Oslo B-city\n");
  const std::uintmax_t size = fs::file_size(path);
  fs::resize_file(path, size - 6);
  EXPECT_EQ(read("a.gz"), "error: a.gz: the gzip data is cut short");
  fs::resize_file(path, size);  // now with zeros in its checksum
  EXPECT_EQ(read("a.gz"), "error: a.gz: the gzip data is damaged");
}

TEST_F(ReadTest, OtherEncodingsMustBeNamed) {
  EXPECT_THAT(write_and_read("a.txt", "x O\rto O\r\nZ\xFCrich B-city\n"),
              AllOf(StartsWith("error: a.txt:3: not valid UTF-8"), HasSubstr("--encoding")));
  options.encoding = "windows-1252";
  EXPECT_EQ(read("a.txt"), "x to [Zürich](city)");
  options.encoding = "klingon";
  EXPECT_THAT(read("a.txt"), StartsWith("error: unknown --encoding \"klingon\""));
}

TEST_F(ReadTest, RefusesCodePointsBeyondUnicode) {
  EXPECT_THAT(write_and_read("a.txt", "a O\n\xF4\x90\x80\x80 O\n"),
              StartsWith("error: a.txt:2: not valid UTF-8"));
}

TEST_F(ReadTest, Utf16) {
  EXPECT_THAT(write_and_read("a.txt", "\xFF\xFE\xE9\0 \0O\0\r\0\n\0"sv),
              AllOf(StartsWith("error: a.txt:1:"), HasSubstr("--encoding such as UTF-16")));
  options.encoding = "UTF-16";
  EXPECT_EQ(read("a.txt"), "é");
}

TEST_F(ReadTest, MissingEmptyAndBinaryFiles) {
  EXPECT_EQ(read("a.txt"), "error: a.txt: no such file or folder");
  EXPECT_EQ(write_and_read("a.txt", ""), "error: a.txt: the file is empty");
  EXPECT_EQ(write_and_read("a.txt", "\uFEFF \r\n"), "error: a.txt: the file is empty");
  EXPECT_THAT(write_and_read("a.txt", "PK\3\4\0\0"sv),
              AllOf(HasSubstr("binary"), HasSubstr("conll")));
}

TEST_F(ReadTest, Formats) {
  EXPECT_THAT(format_names(),
              ElementsAre("seq", "conllu", "rasa", "rasa-json", "snips", "clinc", "massive",
                          "nlupp", "jsonl", "tsv", "csv", "fasttext", "conll", "lines"));
  options.format = "xml";
  EXPECT_THAT(write_and_read("a.txt", "a O\n"), StartsWith("error: unknown --format \"xml\""));
}

TEST_F(ReadTest, ContentTellsTheFormatWhereTheNameDoesNot) {
  for (const char* bytes : {
           "text,label\nhi you,greet\n",
           "hi __label__greet you\n",
           "version: 3\n\nnlu:\n- intent: greet\n  examples: |\n    - hi you\n",
           R"({"text": "hi you", "label": "greet"})",
           R"([{"text": "hi you", "intents": ["greet"]}])",
           R"({"train": [["hi you", "greet"]]})",
           R"({"utt": "hi you", "annot_utt": "hi you", "intent": "greet"})",
           R"({"intents": {"greet": {"utterances": [{"data": [{"text": "hi you"}]}]}}})",
           R"({"rasa_nlu_data": {"common_examples": [{"text": "hi you", "intent": "greet"}]}})",
       }) {
    EXPECT_EQ(write_and_read("a.txt", bytes), "greet: hi you") << bytes;
  }
  EXPECT_EQ(write_and_read("a.txt", "[ O\nOslo B-city\n"), "[ [Oslo](city)");
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(ReadTest, PathsAreReadInTheOrderGivenAndNeedNoWarn) {
  dir.write("d/README", "Notes on the data.\n");
  dir.write("d/a.txt", "a O\n");
  const std::vector<Example> both =
      read_examples(std::vector{dir.write("b.txt", "b O\n"), dir / "d"});
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both[0].text, "b");
  EXPECT_EQ(both[1].text, "a");
}

TEST_F(ReadTest, AFolderIsReadInSortedOrderAndNamesWhatItPassesOver) {
  dir.write("d/devices.txt", "c O\n");
  dir.write("d/b/seq.in", "b\n");
  dir.write("d/b/label", "x\n");
  dir.write("d/a.conll", "a O\n");
  dir.write("d/.a.conll", "hidden O\n");
  dir.write("d/README", "Notes on the data.\n");
  dir.write("d/model", "\0\1"sv);
  fs::create_directory_symlink(dir / "d", dir / "d/up");
  EXPECT_EQ(read("d"), "a\nx: b\nc");
  EXPECT_THAT(warnings,
              ElementsAre(StartsWith("passed over d/.a.conll"), StartsWith("passed over d/README"),
                          StartsWith("passed over d/model"), StartsWith("passed over d/up")));
}

TEST_F(ReadTest, ABadFileInAFolderIsStillAnError) {
  dir.write("d/a.txt", "a O\n");
  dir.write("d/b.txt", "a O\nb B-\n");
  EXPECT_THAT(read("d"), StartsWith("error: d/b.txt:2: bad tag"));
}

TEST_F(ReadTest, AFolderWithoutExamplesIsAnError) {
  fs::create_directory(dir / "d");
  EXPECT_THAT(read("d"), StartsWith("error: d: holds no examples"));
}

TEST_F(ReadTest, AFolderOfSplitsIsRefused) {
  for (const char* name :
       {"test/a.txt", "test.txt", "Dev.conll.gz", "eng.testa", "x/atis_valid2.bio"}) {
    fs::remove_all(dir / "d");
    dir.write("d/train.txt", "a O\n");
    dir.write(fs::path("d") / name, "b O\n");
    EXPECT_THAT(read("d"), AllOf(StartsWith("error: d"), HasSubstr("name one"))) << name;
    EXPECT_EQ(read(std::string("d/") + name), "b");
  }
}

TEST_F(ReadTest, Limits) {
  std::string rows;
  for (int i = 0; i < 10'000; ++i) rows += "a O\n";
  EXPECT_THAT(write_and_read("a.txt", rows), StartsWith("a a a"));
  EXPECT_EQ(write_and_read("a.txt", rows + "a O\n"),
            "error: a.txt:1: the example has 10001 words, more than the limit of 10000");
  EXPECT_EQ(write_and_read("a.txt", "a O\n" + std::string(1 << 20, 'a') + " O\n"),
            "error: a.txt:2: the line is longer than the limit of 1 MiB");
  fs::resize_file(dir / "a.txt", (1 << 30) + 1);
  EXPECT_THAT(read("a.txt"), StartsWith("error: a.txt: holds more than 1 GiB"));
}

}  // namespace
}  // namespace reel
