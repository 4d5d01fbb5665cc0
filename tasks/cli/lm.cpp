#include <reel/tasks/data/corpus.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/training_run.h"

namespace reel::cli {

int run(const LmTrainCommand& command) {
  TrainingRun run(command, command.reading);
  const std::string text = read_running_text(command.text, run.reading());
  const std::string dev = read_running_text(command.dev, run.reading());
  TextModelSettings settings = command.settings;
  settings.unit = command.unit == "word" ? Unit::word : Unit::character;
  settings.cell = kernels::cell_named(command.cell).value_or(settings.cell);
  const Device device = run.open(command.device);
  RunIdentity identity = identity_of("lm train", settings);
  identity.add("--unit", command.unit);
  identity.add("--cell", command.cell);
  identity.add("--layers", settings.layers);
  identity.add("--bptt", settings.bptt);
  identity.add("--recurrent-dropout", settings.recurrent_dropout);
  identity.add_text("the text", text);
  identity.add_text("the dev text", dev);
  run.save(train_text_model(device, text, dev, settings, run.start(identity)));
  return 0;
}

int run(const LmSampleCommand& command) {
  SampleOptions options = command.options;
  options.warn = [](const std::string& warning) { say("reel: " + warning); };
  options.on_text = print_exact;
  const std::string text =
      TextModel::load(command.model, choose_device(command.device)).sample(options);
  if (!text.ends_with('\n')) print("\n");
  return 0;
}

}  // namespace reel::cli
