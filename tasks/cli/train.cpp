#include <reel/tasks/json.h>
#include <reel/tasks/nlu/model.h>
#include <reel/tensor/atomic_file.h>

#include <algorithm>
#include <fstream>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress_view.h"

namespace reel::cli {
namespace {

namespace fs = std::filesystem;

Settings settings_of(const TrainCommand& command) {
  Settings settings = Settings::preset(command.preset);
  if (command.cell) settings.architecture.encoder = encoder_named(*command.cell);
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
  if (settings.architecture.encoder == Encoder::mlp &&
      (command.bptt || command.recurrent_dropout)) {
    say("reel: an MLP has no recurrence, so --bptt and --recurrent-dropout do nothing");
  }
  return settings;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing) ||
         fs::absolute(a).lexically_normal() == fs::absolute(b).lexically_normal();
}

/// `-o *.conll`, with the model's name forgotten, must not cost the user their first file.
void refuse_to_replace_data(const fs::path& output, const std::string& encoding) {
  std::error_code missing;
  if (!fs::is_regular_file(output, missing)) return;
  try {
    read_examples({&output, 1}, {.encoding = encoding});
  } catch (const Error&) {
    return;
  }
  throw Error("cannot write {}: it holds examples, which would be lost", output.string());
}

/// Reads the examples, and refuses if one of the command's outputs is a file that they came from.
std::vector<Example> read_inputs(const Paths& paths, const TrainCommand& command) {
  ReadOptions options = command.reading;
  options.on_file = [&](const fs::path& input) {
    if (same_file(input, command.output) ||
        (!command.log.empty() && same_file(input, command.log))) {
      throw Error("cannot write {}: it is one of the files to train on", input.string());
    }
  };
  return read_examples(paths, options);
}

}  // namespace

int run(const TrainCommand& command) {
  {
    const AtomicFile can_be_written(command.output);
  }
  if (!command.log.empty() && same_file(command.log, command.output)) {
    throw Error("--log and -o both name {}", command.log.string());
  }
  std::vector<Example> examples = read_inputs(command.data, command);
  std::vector<Example> dev = read_inputs(command.dev, command);

  refuse_to_replace_data(command.output, command.reading.encoding);
  refuse_to_replace_data(command.log, command.reading.encoding);

  const Device device = choose_device(command.device);
  std::ofstream log;
  const auto check_log = [&] {
    if (!log)
      throw Error("cannot write {}: {}", command.log.string(),
                  std::generic_category().message(errno));
  };
  if (!command.log.empty()) log.open(command.log);
  check_log();

  ProgressView view;
  ModelListener listener;
  listener.on_note = [&](const std::string& note) { view.show(note); };
  listener.on_progress = [&](const Progress& progress) { view.show(progress); };
  listener.on_epoch = [&](const EpochReport& report) {
    view.show(report);
    if (log.is_open()) log << to_json(report) << '\n' << std::flush;
    check_log();
  };
  train_model(device, std::move(examples), std::move(dev), settings_of(command), listener)
      .save(command.output);
  view.show("wrote " + command.output.string());
  return 0;
}

}  // namespace reel::cli
