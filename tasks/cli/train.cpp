#include <reel/tasks/nlu/model.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {
namespace {

Settings settings_of(const TrainCommand& command) {
  Settings settings = Settings::preset(command.preset);
  if (command.cell) settings.architecture.cell = encoder_named(*command.cell);
  const auto set = [](auto& setting, const auto& given) { setting = given.value_or(setting); };
  set(settings.architecture.hidden, command.hidden);
  set(settings.architecture.layers, command.layers);
  set(settings.regularisation.dropout, command.dropout);
  set(settings.regularisation.recurrent_dropout, command.recurrent_dropout);
  set(settings.regularisation.bptt, command.bptt);
  set(settings.training.batch, command.batch);
  if (command.optimizer) settings.use_optimizer(*command.optimizer);
  set(settings.training.optimizer.learning_rate, command.learning_rate);
  set(settings.training.seed, command.seed);
  settings.epochs = command.epochs;
  if (!settings.architecture.cell && (command.bptt || command.recurrent_dropout)) {
    say("reel: an MLP has no recurrence, so --bptt and --recurrent-dropout do nothing");
  }
  return settings;
}

}  // namespace

int run(const TrainCommand& command) {
  TrainingRun run(command.output, command.log, command.reading);
  std::vector<Example> examples = read_examples(command.data, run.reading());
  std::vector<Example> dev = read_examples(command.dev, run.reading());
  const Device device = choose_device(command.device);
  run.save(
      train_model(device, std::move(examples), std::move(dev), settings_of(command), run.start()));
  return 0;
}

}  // namespace reel::cli
