#include <reel/tasks/distil.h>

#include <ranges>
#include <unordered_set>

#include "data/lines.h"
#include "nlu/lexicon.h"

namespace reel {

std::vector<Example> label_lines(TextPredictor& teacher,
                                 std::span<const std::filesystem::path> files,
                                 std::span<const Example> known, const ReadOptions& reading) {
  const Labels labels = teacher.labels();
  std::unordered_set<std::string> seen;
  for (const Example& example : known) seen.insert(example.text);
  std::vector<Example> examples;
  for (const std::filesystem::path& path : files) {
    const TextFile file = read_text_file(path, reading);
    for (const auto [text, number] : filled_lines(file)) {
      if (!seen.emplace(text).second) continue;
      examples.push_back({.text = std::string(text),
                          .tagged = !labels.slot_types.empty(),
                          .place = file.place(number),
                          .has_intent_set = labels.multi_label});
      tokens_of(examples.back(), Splitting::words);  // throws if it has too many
    }
  }
  std::vector<Answer> answers = teacher.answer(examples);
  std::vector<Example> labelled;
  for (auto [example, answer] : std::views::zip(examples, answers)) {
    if (answer.fell_back) continue;
    if (!answer.intent.empty())
      example.intents = answer.intents.value_or(std::vector{answer.intent});
    example.spans = std::move(answer.spans);
    labelled.push_back(std::move(example));
  }
  return labelled;
}

}  // namespace reel
