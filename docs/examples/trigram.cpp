// Tells a trigram's sentences from real ones, on a made-up corpus. It leaves the corpus, the data
// set and the model in the folder that it is given, for the `reel trigram` commands to use.

#include <fmt/core.h>
#include <reel/tasks/trigram/model.h>

#include <algorithm>
#include <fstream>

#include "stories.h"

int main(int argc, char** argv) try {
  const std::filesystem::path place = argc > 1 ? argv[1] : "stories";
  std::filesystem::create_directories(place);
  const std::array corpus = {place / "stories.txt"};
  std::ofstream(corpus[0]) << stories::corpus(100, 20);

  reel::Vocabulary words = reel::new_word_list();
  const std::vector<reel::Document> documents = reel::read_corpus(corpus, words);
  const reel::TrigramFolder folder(place);
  folder.write(reel::make_trigram_dataset(words, documents));

  const reel::TrigramModel model = train_trigram_model(reel::Device::cpu(), folder, {.hidden = 48});
  model.save(place / "model.reel");
  reel::TrigramPredictor predictor(model);
  const double accuracy =
      *predictor.evaluate(reel::read_examples(std::array{place / "test.tsv"})).intent_accuracy;
  fmt::print("{:.1f}% of the test sentences are told right\n", 100 * accuracy);

  for (const char* text : {"The sailors sell the old boat and then they find the new sail, and "
                           "later they want the best rope.",
                           "The sailors sell the old cake and then they find the new barn, and "
                           "later she wants the best brush."}) {
    const reel::Prediction answer = predictor.predict(text);
    fmt::print("\n{}\n  {}, with probability {:.2f}\n", text, answer.ranking[0].name,
               answer.ranking[0].confidence);
    const reel::Evidence worst = std::ranges::min(answer.evidence, {}, &reel::Evidence::log_odds);
    if (answer.ranking[0].name == "fake") fmt::print("  mostly because of \"{}\"\n", worst.word);
  }
  return accuracy > 0.95 ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
