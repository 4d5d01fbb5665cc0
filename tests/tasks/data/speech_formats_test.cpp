#include <reel/tasks/data/corpus.h>
#include <reel/tasks/data/nbest.h>

#include "support/checks.h"
#include "tasks/data/reader_fixture.h"

namespace reel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Corpus : public ReaderFixture {
 protected:
  /// Sentences end with | and documents with #.
  std::string outline(const std::filesystem::path& path) {
    Vocabulary words = new_word_list();
    std::string text;
    for (const Document& document : read_corpus({&path, 1}, words, options)) {
      for (const WordIds& sentence : document) text += text_of(sentence, words) + '|';
      text += '#';
    }
    return text;
  }

  std::string outline_of(std::string_view bytes) { return outline(dir.write("a.txt", bytes)); }
};

TEST_F(Corpus, WordsAreAsARecogniserWritesThem) {
  EXPECT_EQ(outline_of("“We’ve 5kg,” <s> said well-known ZÜRICH's 'dogs' 👍 大阪"),
            "we've 5kg said well known zürich's dogs 大 阪|#");
  const std::vector<SpokenWord> words = spoken_words("🚕 I'm, ok");
  EXPECT_EQ(spoken_words("<s>a</s> <s").size(), 2);
  EXPECT_EQ(std::tie(words[0].start, words[0].end, words[1].start), std::tuple(2, 5, 7));
}

TEST_F(Corpus, LinesAndParagraphsGiveTheSameSentences) {
  for (const char* bytes :
       {"mr lee is here\nis he\nso am i\n\nhe left\n",
        "\xEF\xBB\xBFMr. Lee is here.\r\nIs he\r\nSo am I.\r\n \r\n\r\nHe left.",
        "Mr. Lee is here. \"Is he?\" So am I.\n\nHe left.\n",
        "Mr. Lee is\nhere. Is he? So am\nI.\n\n* * *\n\nHe\nleft\n"}) {
    EXPECT_EQ(outline_of(bytes), "mr lee is here|is he|so am i|#he left|#") << bytes;
  }
  EXPECT_EQ(outline_of("\"So?\" she asked. Acme Inc. paid on Jan. 5. Good."),
            "so she asked|acme inc paid on jan 5|good|#");
  EXPECT_EQ(outline_of("so it is . yes"), "so it is|yes|#");
  EXPECT_EQ(outline_of("One wrapped\nsentence.\n\nAnd\nanother.\n"),
            "one wrapped sentence|#and another|#");
  options.format = "sentences";
  EXPECT_EQ(outline_of("One. Two\nthree."), "one two|three|#");
  options.format = "";
  EXPECT_EQ(outline_of("The U.S. team won. J. Lee paid 3.5 pounds."),
            "the u s team won|j lee paid 3 5 pounds|#");
  EXPECT_EQ(outline_of("你好。再见！好"), "你 好|再 见|好|#");
}

TEST_F(Corpus, EachFileOfAFolderStartsADocument) {
  dir.write("books/b.txt", "two");
  dir.write("books/a/1.txt", "one");
  dir.write("books/.hidden", "no");
  dir.write("books/cover.png", std::string_view("\x89PNG\0", 5));
  EXPECT_EQ(outline(dir / "books"), "one|#two|#");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(".hidden"), HasSubstr("cover.png")));
  EXPECT_REFUSED(outline_of("...\n"), "holds no words");
  EXPECT_REFUSED(outline(dir / "missing"), "missing: cannot open it");
}

class ConllU : public ReaderFixture {
 protected:
  static std::string row(const char* id, const char* form, const char* upos, const char* xpos) {
    return fmt::format("{}\t{}\t_\t{}\t{}\t_\t_\t_\t_\t_\n", id, form, upos, xpos);
  }

  const std::string file = "# text = Don't go!\n" + row("1-2", "Don't", "_", "_") +
                           row("1", "Do", "AUX", "VB") + row("2", "n't", "PART", "RB") +
                           row("2.1", "you", "PRON", "PRP") + row("3", "go", "VERB", "VB") +
                           row("4", "!", "PUNCT", ".") + "\n" + row("1", "#", "SYM", "NN") + "\n" +
                           row("1", "E-mail", "NOUN", "NN");
};

TEST_F(ConllU, GivesEachWordsTag) {
  for (const char* name : {"a.conllu", "a.conll", "a.txt"}) {
    EXPECT_EQ(write_and_read(name, file),
              "[Do](VB) [n't](RB) [go](VB) [!](.)\n[#](NN)\n[E-mail](NN)");
  }
  EXPECT_THAT(write_and_read("a.conllu", file + row("2", "x", "X", "_")), StartsWith("[Do](AUX)"));
  options.tags = "upos";
  EXPECT_THAT(write_and_read("a.conllu", file), StartsWith("[Do](AUX)"));
}

TEST_F(ConllU, CanBeReadAsSpeech) {
  options.spoken = true;
  EXPECT_EQ(write_and_read("a.conllu", file), "[don't](VB) [go](VB)\n[e mail](NN)");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.conllu:9: it has no spoken words")));
}

TEST_F(ConllU, AMistakeGetsItsLine) {
  EXPECT_THAT(write_and_read("a.conllu", file + "2\tx\n"),
              StartsWith("error: a.conllu:12: has 2 columns"));
  EXPECT_THAT(write_and_read("a.conllu", file + row("x", "x", "X", "X")),
              HasSubstr(":12: expected a word's number"));
  EXPECT_EQ(write_and_read("a.conllu", file + row("2", "x", "_", "_")),
            "error: a.conllu:12: has no upos tag");
}

class Nbest : public ReaderFixture {
 protected:
  std::vector<NbestList> lists(std::string_view bytes) {
    return read_nbest(dir.write("n.tsv", bytes));
  }
};

TEST_F(Nbest, IsGroupedByIdAndSortedByRank) {
  for (const char* bytes :
       {"id\trank\tscore\ttext\nb\t2\t-3\t\na\t1\t+1e1\tyes\nb\t1\t-2.5\t\"so  it is\"\n",
        "Text\tID\tam\tscore\trank\n\tb\t0\t-3\t2\n<s> yes </s>\ta\t0\t10\t1\nso it "
        "is\tb\t0\t-2.5\t1",
        "b 2 -3\r\n\r\na 1 10 yes\r\nb 1 -2.5 so it is"}) {
    std::string outline;
    for (const auto& [id, hypotheses] : lists(bytes)) {
      for (const auto& [rank, score, text] : hypotheses)
        outline += fmt::format("{} {} {:g} {}|", id, rank, score, text);
    }
    EXPECT_EQ(outline, "b 1 -2.5 so it is|b 2 -3 |a 1 10 yes|");
  }
}

TEST_F(Nbest, AMistakeGetsItsLine) {
  for (const char* bad :
       {"a\t2\t-2,5\tno", "a\t2\tnan\tno", "a\tsecond\t1\tno", "a\t2", "\t2\t1\tno"}) {
    EXPECT_REFUSED(lists(fmt::format("a\t1\t0\tyes\n{}\n", bad)), "n.tsv:2: expected a");
  }
  EXPECT_REFUSED(lists("a 1 0 yes\na 1 0 no\n"), "n.tsv:2: repeats the id and rank of line 1");
  EXPECT_REFUSED(lists("a\t1\t0\tyes\t-7\n"), "n.tsv:1: has 5 columns, not 4");
  EXPECT_REFUSED(lists("a 1 5 yes\na 2 6 no\n"), "as costs do");
  EXPECT_REFUSED(lists("id rank score text\n"), "holds no hypotheses");
}

TEST_F(Nbest, EachListGetsItsReference) {
  const std::vector<NbestList> two = lists("b 1 0 x\na 1 0 y\n");
  const auto references = [&](std::string_view bytes) {
    return read_references(dir.write("r", bytes), two, options);
  };
  EXPECT_THAT(references("a\nc z\nb\tso it is\n"), ElementsAre("so it is", ""));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("such as \"c\"")));
  EXPECT_REFUSED(references("a y\n"), "has no line for \"b\"");
  EXPECT_REFUSED(references("a y\na z\n"), "r:2: repeats the id");
}

}  // namespace
}  // namespace reel
