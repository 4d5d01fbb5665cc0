#include <reel/tasks/distil.h>

#include <cmath>
#include <ranges>
#include <unordered_set>

#include "data/lines.h"
#include "nlu/lexicon.h"

namespace reel {

std::vector<Example> read_unlabelled(std::span<const std::filesystem::path> files,
                                     const ReadOptions& reading) {
  std::vector<Example> texts;
  for (const std::filesystem::path& path : files) {
    const TextFile file = read_text_file(path, reading);
    for (const auto [text, number] : filled_lines(file)) {
      texts.push_back({.text = std::string(text), .place = file.place(number)});
      tokens_of(texts.back(), Splitting::words);  // throws if it has too many
    }
  }
  return texts;
}

std::vector<Example> spliced_texts(std::span<const Example> given, std::uint64_t seed) {
  constexpr std::size_t kEach = 10, kMost = 10'000;
  std::vector<Example> examples(std::from_range, given);
  sort_examples(examples);
  DataRandom random(seed);
  std::vector<Example> texts(std::min(kEach * examples.size(), kMost));
  for (Example& spliced : texts) {
    const double cut = std::uniform_real_distribution(0.2, 0.8)(random);
    for (const bool is_start : {true, false}) {
      const std::vector<Token> words =
          tokens_of(examples[random() % examples.size()], Splitting::white_space);
      const auto middle =
          static_cast<std::size_t>(std::lround(cut * static_cast<double>(words.size())));
      for (const Token& word :
           is_start ? std::span(words).first(middle) : std::span(words).subspan(middle)) {
        if (random() % 10 != 0)
          spliced.text.append(spliced.text.empty() ? "" : " ").append(word.text);
      }
    }
  }
  return texts;
}

std::vector<Example> label_texts(TextPredictor& teacher, std::vector<Example> texts,
                                 std::span<const Example> known) {
  const Labels labels = teacher.labels();
  std::unordered_set<std::string> seen = {""};
  for (const Example& example : known) seen.insert(example.text);
  std::erase_if(texts, [&](const Example& own) { return !seen.insert(own.text).second; });
  std::vector<Answer> answers = teacher.answer(texts);
  std::vector<Example> labelled;
  for (auto [example, answer] : std::views::zip(texts, answers)) {
    if (answer.fell_back) continue;
    if (!answer.intent.empty())
      example.intents = answer.intents.value_or(std::vector{answer.intent});
    example.spans = std::move(answer.spans);
    example.tagged = !labels.slot_types.empty();
    example.has_intent_set = labels.multi_label;
    labelled.push_back(std::move(example));
  }
  return labelled;
}

}  // namespace reel
