// The commands that train intent and slot models: train, tune and crossval.

#include <fmt/format.h>
#include <reel/tasks/data/ontology.h>
#include <reel/tasks/distil.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/json.h>
#include <reel/tasks/nlu/tune.h>
#include <reel/tasks/qa/qa_model.h>
#include <reel/tasks/retriever/retriever.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/encoder.h"
#include "cli/output.h"
#include "cli/scores_view.h"
#include "cli/slots.h"
#include "cli/training_run.h"

namespace reel::cli {
namespace {

Settings settings_of(const Recipe& recipe, const ReadOptions& reading, const Dataset& data) {
  Settings settings = Settings::preset(recipe.preset, data.examples);
  if (recipe.cell) settings.architecture.cell = encoder_named(*recipe.cell);
  const auto set = [](auto& setting, const auto& given) { setting = given.value_or(setting); };
  set(settings.architecture.hidden, recipe.hidden);
  set(settings.architecture.layers, recipe.layers);
  set(settings.regularisation.dropout, recipe.dropout);
  set(settings.regularisation.recurrent_dropout, recipe.recurrent_dropout);
  set(settings.regularisation.bptt, recipe.bptt);
  set(settings.training.batch, recipe.batch);
  if (recipe.optimizer) settings.use_optimizer(*recipe.optimizer);
  set(settings.training.optimizer.learning_rate, recipe.learning_rate);
  set(settings.training.seed, recipe.seed);
  set(settings.fallback, recipe.fallback);
  set(settings.threshold, recipe.threshold);
  settings.epochs = recipe.epochs;
  if (!recipe.encoder.empty()) settings.encoder = encoder_folder(recipe.encoder);
  settings.fine_tune = recipe.fine_tune;
  settings.architecture.multi_label = reading.multi_label || labels_of(data.examples).multi_label;
  if (recipe.threshold && !settings.architecture.multi_label)
    say("reel: with one intent a text, --threshold does nothing");
  if (recipe.fallback && (settings.architecture.multi_label || !settings.architecture.linear)) {
    say("reel: --fallback is only for the default preset with one intent a text");
  }
  if (!settings.architecture.cell && (recipe.bptt || recipe.recurrent_dropout)) {
    say("reel: an MLP has no recurrence, so --bptt and --recurrent-dropout do nothing");
  }
  return settings;
}

/// Trains models of whichever method a recipe names.
struct Maker {
  const Recipe& recipe;
  const Settings settings;
  const Paths& paths;

  /// Gives what `use` makes of the model.
  auto make(const Device& device, Dataset data, const std::vector<Example>& dev,
            const ModelListener& listener, const auto& use) const {
    const bool multi_label = settings.architecture.multi_label;
    if (recipe.method == "retriever") {
      return use(Retriever(device, data,
                           {settings.encoder, settings.fallback, settings.threshold, multi_label}));
    }
    if (recipe.method == "qa") {
      const QaSettings own{settings.encoder,     read_descriptions(paths.front()),
                           multi_label,          settings.threshold,
                           recipe.epochs,        recipe.batch,
                           recipe.learning_rate, settings.training.seed};
      return use(QaModel(device, data, own, listener));
    }
    return use(train_model(device, std::move(data.examples), dev, settings, listener, data.hints));
  }
};

/// --split is for DATA. Other data gives its own split, if it has several.
std::vector<Example> read_beside(const Paths& paths, ReadOptions reading, const char* split) {
  reading.split.clear();
  reading.usual_split = split;
  return read_examples(paths, reading);
}

void add_taught(const TrainCommand& command, const ReadOptions& reading, const Device& device,
                Dataset& data) {
  refuse_to_replace({command.teacher}, {command.output, command.log});
  for (const auto& file : command.unlabelled) reading.on_file(file);
  const std::vector<Example> taught = label_lines(*load_predictor(command.teacher, device),
                                                  command.unlabelled, data.examples, reading);
  say(fmt::format("the teacher labelled {} new texts", taught.size()));
  data.examples.append_range(taught);
}

struct Lessons {
  Dataset data;
  std::vector<Example> dev;
};

/// With spans for their frames, and with the examples that a teacher labels.
Lessons read_lessons(const TrainCommand& command, ReadOptions reading, const Device& device) {
  const std::filesystem::path& aligned = command.aligned;
  refuse_to_replace({aligned}, {command.output, command.log});
  reading.on_file = [&, also = reading.on_file](const std::filesystem::path& input) {
    also(input);
    refuse_to_replace({input}, {aligned, aligned.empty() ? aligned : aligned / input.filename()});
  };
  Lessons lessons{read_dataset(command.data, reading), read_beside(command.dev, reading, "dev")};
  apply_value_options(command.recipe, lessons.data);
  align_if_asked(reading, lessons.data.examples);
  align_if_asked(reading, lessons.dev, lessons.data.examples);
  check_declared_types(lessons.data);
  if (!aligned.empty()) write_examples(lessons.data, aligned, "");
  if (!command.teacher.empty()) add_taught(command, reading, device, lessons.data);
  return lessons;
}

void write_report(PageFile& page, TextPredictor& model, const std::vector<Example>& dev) {
  if (!page.is_wanted()) return;
  const Scores scores = dev.empty() ? Scores() : model.evaluate(dev);
  page.write(evaluation_report(dev.empty() ? "Training" : "Training, and scores on dev",
                               figures_of(scores), scores, model.history()));
}

/// As a shell must be given it.
std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:@").contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + '\'';
}

}  // namespace

int run(const TrainCommand& command) {
  TrainingRun run(command.output, command.log, command.reading);
  PageFile page(command.report);
  const Device device = choose_device(command.device);
  auto [data, dev] = read_lessons(command, run.reading(), device);
  const Maker maker{command.recipe, settings_of(command.recipe, command.reading, data),
                    command.data};
  maker.make(device, std::move(data), dev, run.start(), [&](const auto& model) {
    run.save(model);
    write_report(page, *model.predictor(), dev);
  });
  return 0;
}

int run(const TuneCommand& command) {
  TrainingRun run(command.output, command.log, command.reading);
  PageFile page(command.report);
  const Device device = choose_device(command.device);
  const auto [data, dev] = read_lessons(command, run.reading(), device);
  const Settings settings = settings_of(command.recipe, command.reading, data);
  const Tuned tuned = tune(device, data, dev, settings, 60 * command.minutes, run.start());
  run.save(tuned.model);
  write_report(page, *tuned.model.predictor(), dev);
  say(fmt::format(
      "{} trials, {} dropped early. The best scored {:.2f} on dev, and the first {:.2f}; "
      "the best of many is partly luck",
      tuned.trials, tuned.dropped, 100 * tuned.score, 100 * tuned.first_score));
  std::string line = "reel train " + tuned.winner.options();
  for (const std::string& word : command.unvaried) line.append(1, ' ').append(quoted(word));
  print(line + '\n');
  return 0;
}

int run(const CrossvalCommand& command) {
  PageFile page(command.report);
  Dataset data = read_dataset(command.data, command.reading);
  apply_value_options(command.recipe, data);
  check_dated(data.examples);
  CrossValidationOptions options{.protocol = command.protocol,
                                 .folds = command.folds,
                                 .test = read_beside(command.test, command.reading, "test"),
                                 .most_runs = command.runs,
                                 .devices = command.runs == 1
                                                ? std::vector{choose_device(command.device)}
                                                : choose_devices(command.device)};
  if (!command.test.empty()) {
    options.shared = read_shared_labels(command.test.front());
    say(options.shared ? "scoring only the labels that the ontology shares between domains"
                       : "scoring only the labels that both sides have");
  }
  options.warn = say;
  options.on_run = [](int done, int runs, const Scores& scores) {
    std::string line = fmt::format("run {}/{}", done, runs);
    for (const auto& [name, value] : figures_of(scores)) {
      if (name == "intent_accuracy" || name.ends_with("_f1"))
        line += fmt::format("  {} {:.1f}", name, 100 * value);
    }
    say(line);
  };
  const Maker maker{command.recipe, settings_of(command.recipe, command.reading, data),
                    command.data};
  const Learner learn = [&](const Device& device, Dataset own, const ModelListener& listener) {
    if (command.aligner_alone) return aligner_alone(std::move(own), listener);
    if (command.reading.frames) align_frames(own.examples, listener);
    return maker.make(device, std::move(own), {}, listener,
                      [](const auto& model) { return model.predictor(); });
  };
  const CrossValidation result = cross_validate(data, learn, maker.settings.training.seed, options);
  page.write(evaluation_report("Cross-validation", result.means, result.pooled, {}));
  print(command.json ? to_json(result) + '\n'
                     : describe(result.pooled, result.means, result.deviations));
  return 0;
}

}  // namespace reel::cli
