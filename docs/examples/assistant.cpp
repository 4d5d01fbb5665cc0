// Trains an intent and slot model on the examples that it is given, and prints one answer.

#include <reel/tasks/data/read.h>
#include <reel/tasks/json.h>
#include <reel/tasks/nlu/model.h>

#include <print>

int main(int argc, char** argv) try {
  const std::vector<std::filesystem::path> data = {argc > 1 ? argv[1] : "docs/sample/train"};
  const std::vector<reel::Example> examples = reel::read_examples(data);
  reel::Settings settings = reel::Settings::preset("default", examples);
  settings.architecture.hidden = 32;  // small, so that it takes a second
  settings.epochs = 40;
  const reel::Model model = reel::train_model(reel::Device::cpu(), examples, {}, settings);
  reel::Predictor predictor(model);
  std::println("{}", to_json(predictor.predict("Will it rain in Lisbon this weekend?")));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
