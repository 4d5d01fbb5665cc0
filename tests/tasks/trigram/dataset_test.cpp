#include <gmock/gmock.h>

#include <set>

#include "support/checks.h"
#include "tasks/nlu/sample.h"
#include "tasks/trigram/stories.h"
#include "trigram/real_text.h"

namespace reel {
namespace {

/// Stories with the traps of a real corpus: repeats within and between documents, short and long
/// sentences, and words that only one document has.
Text awkward_text() {
  std::mt19937 random(1);
  std::string text;
  std::string previous = stories::sentence(random);
  for (int document = 0; document < 120; ++document) {
    text += fmt::format("thank you\n{0}\n{0} {0} {0} {0} {0}\n{0} at{1}\n", previous, document);
    for (int i = 0; i < 10; ++i) text += (previous = stories::sentence(random)) + '\n';
    const std::string twice = stories::sentence(random);
    text += fmt::format("{0}\n{0}\n\n", twice);
  }
  return Text(text);
}

std::multiset<std::size_t> lengths_of(std::span<const WordIds> sentences) {
  std::multiset<std::size_t> lengths;
  for (const WordIds& sentence : sentences) lengths.insert(sentence.size());
  return lengths;
}

std::set<WordIds> sentences_of(std::span<const Document> documents) {
  std::set<WordIds> all;
  for (const Document& document : documents) all.insert(document.begin(), document.end());
  return all;
}

TEST(TrigramDataset, GivesNothingAway) {
  const Text text = awkward_text();
  const TrigramDataset data = text.dataset({.size = 300});
  const std::set<WordIds> everywhere = sentences_of(text.documents);
  const std::set<WordIds> in_corpus = sentences_of(data.corpus);
  const std::set<WordIds> in_others = sentences_of(data.others);
  std::set<int> corpus_words;
  for (const WordIds& sentence : in_corpus) corpus_words.insert(sentence.begin(), sentence.end());

  std::set<WordIds> seen;
  std::map<const Document*, const RealAndFake*> owners;
  for (const RealAndFake* split : {&data.train, &data.dev, &data.test}) {
    EXPECT_EQ(split->real.size(), split == &data.train ? 300 : 30);
    EXPECT_EQ(lengths_of(split->real), lengths_of(split->fake));
    for (const auto* sentences : {&split->real, &split->fake}) {
      for (const WordIds& sentence : *sentences) {
        EXPECT_TRUE(seen.insert(sentence).second);
        EXPECT_THAT(sentence.size(), testing::AllOf(testing::Ge(8), testing::Le(60)));
        EXPECT_TRUE(
            std::ranges::all_of(sentence, [&](int word) { return corpus_words.contains(word); }));
        EXPECT_EQ(everywhere.contains(sentence), sentences == &split->real);
        EXPECT_FALSE(in_corpus.contains(sentence));
        EXPECT_EQ(in_others.contains(sentence), sentences == &data.train.real);
      }
    }
    for (const Document& document : text.documents) {
      if (std::ranges::find_first_of(document, split->real) == document.end()) continue;
      EXPECT_TRUE(owners.emplace(&document, split).second);
    }
  }
}

TEST(TrigramDataset, TheJudgeGetsDocumentsThatNoOtherModelSaw) {
  const TrigramDataset data = awkward_text().dataset();
  std::vector<Document> documents = data.corpus;
  documents.insert(documents.end(), data.others.begin(), data.others.end());
  documents[0].push_back(data.dev.real[0]);
  documents[0].emplace_back(250, 5);
  DataRandom random(1);
  const RealText text = share_out(documents, data.train, data.dev, data.trigram, random);
  EXPECT_THAT(text.for_witnesses, testing::Contains(WordIds(50, 5)));
  EXPECT_THAT(text.for_witnesses, testing::Not(testing::Contains(data.dev.real[0])));
  EXPECT_GT(text.for_judge.size(), 100);

  const std::set<WordIds> witnessed(text.for_witnesses.begin(), text.for_witnesses.end());
  const std::set<WordIds> in_corpus = sentences_of(data.corpus);
  for (const WordIds& sentence : text.for_judge)
    EXPECT_FALSE(witnessed.contains(sentence) || in_corpus.contains(sentence));
  // Training sentences stand in one document each, so a document's all go the same way.
  for (const Document& document : data.others) {
    std::set<bool> ways;
    for (const WordIds& sentence : data.train.real) {
      if (std::ranges::count(document, sentence) > 0) ways.insert(witnessed.contains(sentence));
    }
    EXPECT_LE(ways.size(), 1);
  }
}

TEST(TrigramDataset, ASmallCorpusIsToldHowManyItCanGive) {
  const Text text = awkward_text();
  const auto most = static_cast<int>(text.dataset().train.real.size());
  EXPECT_REFUSED(text.dataset({.size = 5000}), fmt::format("can give {} training sentences", most));
  EXPECT_EQ(text.dataset({.size = most}).train.real.size(), most);
  EXPECT_REFUSED(Text(stories::corpus(3, 100)).dataset(), "has 3 of the 4");
  EXPECT_REFUSED(Text("a\n\nb\n\nc\n\nd\n").dataset(), "can give 0 training sentences");
}

TEST(TrigramDataset, TheSeedDecidesItsFilesAndTheyReadBack) {
  const TempDir dir;
  const Text text = awkward_text();
  const TrigramDataset data = text.dataset({.size = 100});
  const TrigramFolder folder(dir / "new/first");
  folder.write(data);
  TrigramFolder(dir / "same").write(text.dataset({.size = 100}));
  TrigramFolder(dir / "other").write(text.dataset({.size = 100, .seed = 2}));
  for (const std::filesystem::path& file : folder.files()) {
    EXPECT_TRUE(contents(file) == contents(dir / "same" / file.filename())) << file;
    EXPECT_FALSE(contents(file) == contents(dir / "other" / file.filename())) << file;
  }
  Vocabulary words = data.words;
  EXPECT_EQ(folder.corpus(words), data.corpus);
  EXPECT_EQ(folder.real_text(words).size(), data.corpus.size() + data.others.size());
  EXPECT_THAT(folder.split("dev", words).fake, testing::UnorderedElementsAreArray(data.dev.fake));
  dir.write("new/first/dev.tsv", "text\tlabel\nhi\ttrue\n");
  EXPECT_REFUSED(folder.split("dev", words), "dev.tsv:2: the label must be real or fake");
}

}  // namespace
}  // namespace reel
