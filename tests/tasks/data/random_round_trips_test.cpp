// Random examples, written in each format and read back.

#include <reel/tasks/data/write.h>

#include <algorithm>
#include <ranges>

#include "reader_fixture.h"
#include "support/random_text.h"
#include "text/utf8.h"

namespace reel {
namespace {

// Each file waits for the disk, so there are few files of many examples.
constexpr int kFiles = 2, kExamples = 1000;

/// What means something to one format or another.
constexpr std::array kSyntax = {"to", "Oslo", "5",  "\"", "'", ",",         "\t",         "\n",
                                "#",  "- ",   ": ", "=",  "O", "B-x",       "[a]",        "(b)",
                                "{",  "|",    "\\", ";",  "~", "__label__", "-DOCSTART-", "null"};

bool is_control_or_space(std::string_view letter) {
  const int code = decode(letter, 0).value;
  return code < ' ' || (0x7F <= code && code < 0xA0) || code == 0xFEFF || is_white_space(code);
}

class RandomRoundTrips : public ReaderFixture, public testing::WithParamInterface<std::string> {
 protected:
  RandomRoundTrips() { options.format = format; }

  /// Whether the format has room for this piece of a text as it is.
  bool fits(std::string_view piece) const {
    if (format == "jsonl" || format == "rasa-json" || format == "nlupp") return true;
    if (format == "rasa" && (piece.contains('[') || piece.contains(']'))) return false;
    if (format == "fasttext" && piece.contains("__label__")) return false;
    if (format == "conll" && piece.contains("-DOCSTART-")) return false;
    return std::ranges::none_of(code_points(piece), is_control_or_space);
  }

  Example random_example(Dice& dice, bool must_fit) const {
    const std::array intents = {"greet", "007", "null", "a:b", "问", "-x", "\"q\"", "x,y"};
    const std::array types = {"city", "yes", "to.city", "时间", "B"};
    Example example{.tagged = format != "csv" && format != "tsv" && format != "fasttext"};
    if (format != "conll") example.intents = {dice.one_of(intents)};
    for (const char* type : types | std::views::take(dice.between(1, std::ssize(types)))) {
      std::string piece;
      while (piece.empty() || (must_fit && !fits(piece)))
        piece = trim(random_text(dice, 3, kSyntax));
      if (!example.text.empty()) example.text += ' ';
      const auto start = static_cast<int>(code_points(example.text).size());
      example.text += piece;
      const auto end = static_cast<int>(code_points(example.text).size());
      if (example.tagged && dice.one_in(2)) example.spans.push_back({start, end, type});
    }
    return example;
  }

  Dataset random_dataset(Dice& dice, bool must_fit) const {
    Dataset data;
    for (int i = 0; i < kExamples; ++i) data.examples.push_back(random_example(dice, must_fit));
    return data;
  }

  const std::string format = GetParam();
};

TEST_P(RandomRoundTrips, KeepAllThatFits) {
  for_each_seed(kFiles, [&](Dice& dice) {
    std::vector<Example> written = random_dataset(dice, true).examples;
    EXPECT_THAT(write_dataset({written}, dir / "data", format), testing::IsEmpty());
    std::vector<Example> back = examples("data");
    ASSERT_EQ(back.size(), written.size());
    // Some formats group their examples by intent.
    const auto content = [](const Example& own) {
      return std::tie(own.text, own.intents, own.spans);
    };
    std::ranges::sort(written, {}, content);
    std::ranges::sort(back, {}, content);
    for (const auto& [got, wanted] : std::views::zip(back, written))
      ASSERT_EQ(content(got), content(wanted));
  });
}

TEST_P(RandomRoundTrips, GiveAReadableFileWhateverIsLost) {
  for_each_seed(kFiles, [&](Dice& dice) {
    write_dataset(random_dataset(dice, false), dir / "data", format);
    EXPECT_GT(examples("data").size(), kExamples * 3 / 4);
  });
}

INSTANTIATE_TEST_SUITE_P(, RandomRoundTrips, testing::ValuesIn(writable_format_names()),
                         [](const auto& run) {
                           std::string name = run.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace reel
