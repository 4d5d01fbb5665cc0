#include <gmock/gmock.h>
#include <reel/tasks/ngram/arpa.h>
#include <reel/tasks/ngram/sampler.h>

#include <map>
#include <numbers>

#include "support/checks.h"
#include "tasks/nlu/sample.h"
#include "tasks/trigram/stories.h"

namespace reel {
namespace {

double probability(const NgramModel& model, NgramModel::History history, int word) {
  return model.knows(word) ? std::exp(model.advance(history, word).log_prob) : 0;
}

NgramModel::History after(const NgramModel& model, const WordIds& words) {
  NgramModel::History history = NgramModel::start();
  for (const int word : words) model.advance(history, word);
  return history;
}

class Ngrams : public testing::Test {
 protected:
  NgramModel read(std::string_view arpa) { return read_arpa(dir.write("a.arpa", arpa), words); }

  std::filesystem::path write(const NgramModel& model) const {
    AtomicFile file(dir / "lm.arpa");
    write_arpa(file, model, text.words);
    file.commit();
    return dir / "lm.arpa";
  }

  TempDir dir;
  Text text{contents(sample_folder("train") / "seq.in")};
  const Document& sentences = text.documents[0];
  Vocabulary words = new_word_list();
};

// Too few counts for discounts, so they are 0.5, 1 and 1.5. The words before a, b and the end
// number 1, 1 and 2, which frees 2 of 4 for those three and the unknown word.
TEST(KneserNey, GivesTheValuesWorkedOutByHand) {
  const Text text("a b\na b\na\n");
  const int a = text.words.find("a");
  const int b = text.words.find("b");
  const NgramModel model = estimate_kneser_ney(text.documents[0], 2);
  const NgramModel::History nothing = after(model, {kUnknownWord});
  EXPECT_NEAR(probability(model, nothing, b), 0.5 / 4 + 0.5 / 4, 1e-6);
  EXPECT_NEAR(probability(model, nothing, kSentenceEnd), 1.0 / 4 + 0.5 / 4, 1e-6);
  EXPECT_NEAR(probability(model, nothing, kUnknownWord), 0.5 / 4, 1e-6);
  EXPECT_NEAR(probability(model, after(model, {a}), b), 1.0 / 3 + 1.5 / 3 * 0.25, 1e-6);
  EXPECT_NEAR(probability(model, after(model, {a}), a), 1.5 / 3 * 0.25, 1e-6);
  EXPECT_NEAR(model.log_prob(WordIds{a}), std::log((0.5 + 0.5 * 0.25) * (0.5 / 3 + 0.5 * 0.375)),
              1e-6);
}

// Four words come once, and two twice; one comes three times and one, the end, four. So Y = 1/2,
// and the discounts are 1 - 2Y 2/4, 2 - 3Y 1/2 and 3 - 4Y 1/1.
TEST(KneserNey, TakesItsDiscountsFromTheCountsOfCounts) {
  const Text text("a e g\nb e g\nc f g\nd f\n");
  const NgramModel model = estimate_kneser_ney(text.documents[0], 1);
  const double floor = (4 * 0.5 + 2 * 1.25 + 2 * 1.0) / 9;
  for (const auto& [word, left] : {std::pair{"a", 1 - 0.5}, {"e", 2 - 1.25}, {"g", 3 - 1.0}}) {
    EXPECT_NEAR(probability(model, NgramModel::start(), text.words.find(word)), (left + floor) / 15,
                1e-6);
  }
}

TEST_F(Ngrams, EveryContextsProbabilitiesSumToOne) {
  for (const int order : {1, 3, 5}) {
    const NgramModel model = estimate_kneser_ney(std::span(sentences).first(120), order);
    for (const WordIds& sentence : std::span(sentences).first(160)) {  // the last have new contexts
      NgramModel::History history = NgramModel::start();
      for (const int word : sentence) {
        model.advance(history, word);
        double total = 0;
        for (int next = 0; next < text.words.size(); ++next)
          total += probability(model, history, next);
        ASSERT_NEAR(total, 1, 1e-5) << order << ": " << text_of(sentence, text.words);
      }
    }
  }
}

TEST_F(Ngrams, SamplesComeAsOftenAsTheirProbabilitiesSay) {
  constexpr int kDraws = 100'000;
  const NgramModel model = estimate_kneser_ney(sentences);
  const NgramSampler sampler(model);
  std::mt19937_64 random(1);
  for (const char* context : {"", "what is", "zebra the", "the zebra"}) {
    const NgramModel::History history = after(model, ids_of(spoken_words(context), text.words));
    std::vector<int> counts(text.words.size());
    for (int i = 0; i < kDraws; ++i) ++counts[sampler.next_word(history, random)];
    double chi_square = 0;
    double cells = 0;
    for (int word = 0; word < text.words.size(); ++word) {
      const double expected = kDraws * probability(model, history, word);
      if (expected < 5) continue;
      chi_square += std::pow(counts[word] - expected, 2) / expected;
      ++cells;
    }
    EXPECT_EQ(counts[kSentenceStart], 0);
    EXPECT_GT(cells, 100);
    EXPECT_NEAR(chi_square, cells, 4 * std::sqrt(2 * cells)) << context;
  }
}

TEST_F(Ngrams, ArpaKeepsEveryProbability) {
  const NgramModel model = estimate_kneser_ney(std::span(sentences).first(300), 4);
  const NgramModel copy = read_arpa(write(model), words);
  for (const WordIds& sentence : sentences) {
    const WordIds same = ids_of(spoken_words(text_of(sentence, text.words)), words);
    ASSERT_EQ(copy.log_prob(same), model.log_prob(sentence));
  }
}

TEST_F(Ngrams, PerplexityAgreesWithIrstlm) {
  if (std::system("command -v irstlm >/dev/null") != 0) GTEST_SKIP() << "needs the irstlm package";
  const NgramModel model = estimate_kneser_ney(sentences);
  std::string marked;
  double log_prob = 0;
  double count = 0;
  for (WordIds sentence : Document(sentences.begin(), sentences.begin() + 200)) {
    std::swap(sentence.front(), sentence.back());  // so that some words back off
    marked += fmt::format("<s> {} </s>\n", text_of(sentence, text.words));
    log_prob += model.log_prob(sentence);
    count += static_cast<double>(sentence.size() + 1);
  }
  const std::string command =
      fmt::format("irstlm compile-lm '{}' --eval='{}' >'{}' 2>&1", write(model).string(),
                  dir.write("marked", marked).string(), (dir / "said").string());
  ASSERT_EQ(std::system(command.c_str()), 0);
  const std::string said = contents(dir / "said");
  ASSERT_THAT(said, testing::HasSubstr(" PP="));
  EXPECT_NEAR(std::stod(said.substr(said.find(" PP=") + 4)), std::exp(-log_prob / count), 0.011);
}

constexpr std::string_view kArpa =
    "\n\\data\\\nngram  1=  4\nngram 2=3\n\n"
    "\\1-grams:\n-0.5 b\n-99\t<s>\t-0.25\n-0.4\ta\t-1e-1\n-0.6\t</s>\n\n"
    "\\2-grams:\n-0.3\ta b\n-0.2\t<s> a\n-0.7\ta a\n\n\\end\\\n";

TEST_F(Ngrams, ReadsOtherToolkitsHabits) {
  const NgramModel model = read(kArpa);
  const int a = words.find("a");
  const int b = words.find("b");
  EXPECT_NEAR(model.log_prob(WordIds{a, b}) / std::numbers::ln10, -0.2 - 0.3 - 0.6, 1e-6);
  EXPECT_NEAR(model.log_prob(WordIds{b, a}) / std::numbers::ln10, -0.25 - 0.5 - 0.4 - 0.1 - 0.6,
              1e-6);
  EXPECT_FALSE(model.knows(kUnknownWord));
}

TEST_F(Ngrams, TheStartIsNeverDrawnEvenIfTheFileGivesItAProbability) {
  const NgramModel model = read(std::string(kArpa).replace(kArpa.find("-99"), 3, "-0.1"));
  const NgramSampler sampler(model);
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000; ++i)
    ASSERT_NE(sampler.next_word(NgramModel::start(), random), kSentenceStart);
}

TEST_F(Ngrams, AMistakeInAnArpaFileGetsItsLine) {
  const auto with = [](std::string_view from, std::string_view to) {
    return std::string(kArpa).replace(kArpa.find(from), from.size(), to);
  };
  EXPECT_REFUSED(read("hello\n"), "a.arpa:1: not an ARPA file");
  EXPECT_REFUSED(read(with("2=3", "2=x")), "a.arpa:4: expected \"ngram 2=\"");
  EXPECT_REFUSED(read(with("2=3", "2=2000000000")), "a.arpa:12: 3 2-grams follow");
  EXPECT_REFUSED(read(with("-0.5 b", "nan b")), "a.arpa:7: expected a logarithm");
  EXPECT_REFUSED(read(with("-0.5 b", "0.5 b")),
                 "a.arpa:7: expected a log probability of at most 0");
  EXPECT_REFUSED(read(with("</s>", "c")), "a.arpa:6: the 1-grams lack </s>");
  EXPECT_REFUSED(read(with("a b", "a")), "a.arpa:13: expected a log probability, 2 words");
  EXPECT_REFUSED(read(with("a b", "a z")), "a.arpa:13: \"z\" is not among the 1-grams");
  EXPECT_REFUSED(read(with("a a", "a b")), "a.arpa:15: repeats the n-gram of line 13");
  EXPECT_REFUSED(read(with("\\2-", "\\3-")), "a.arpa:12: expected \\2-grams:");
  EXPECT_REFUSED(read(with("\\end\\", "")), "a.arpa:15: the file is cut short");
}

TEST_F(Ngrams, ATreeThatPointsOutsideItselfIsRefused) {
  std::vector<NgramLevel> levels = read(kArpa).levels();
  levels[0].children[2] = 1000;
  EXPECT_REFUSED(NgramModel{levels}, "1-grams are damaged");
}

}  // namespace
}  // namespace reel
