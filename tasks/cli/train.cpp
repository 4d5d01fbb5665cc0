// The commands that train intent and slot models: train, tune and crossval.

#include <fmt/format.h>
#include <reel/tasks/assess.h>
#include <reel/tasks/data/ontology.h>
#include <reel/tasks/frames/aligner.h>
#include <reel/tasks/json.h>
#include <reel/tasks/nlu/tune.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/scores_view.h"
#include "cli/shell_word.h"
#include "cli/slots.h"
#include "cli/training_run.h"

namespace reel::cli {
namespace {

/// With spans for their frames, and with the examples that a teacher labels.
Lessons read_lessons(const TrainCommand& command, const TrainingRun& run, const Device& device) {
  ReadOptions reading = run.reading();
  const std::filesystem::path aligned = run.writes() ? command.aligned : "";
  refuse_to_replace({aligned}, {command.output, command.log});
  reading.on_file = [&, also = reading.on_file](const std::filesystem::path& input) {
    also(input);
    refuse_to_replace({input}, {aligned, aligned.empty() ? aligned : aligned / input.filename()});
  };
  Lessons lessons{read_dataset(command.data, reading),
                  read_examples(command.dev, reading_beside(reading, "dev"))};
  prepare_lessons(command.recipe, reading, lessons, notes_to_user());
  if (!aligned.empty()) write_examples(lessons.data, aligned, "");
  if (!command.teacher.empty()) {
    refuse_to_replace({command.teacher}, {command.output, command.log, command.report});
    add_taught(*load_predictor(command.teacher, device), command.unlabelled, reading, lessons.data,
               notes_to_user());
  }
  return lessons;
}

Maker maker_of(const auto& command, const Dataset& data) {
  ProgressView view;
  return {command.recipe, command.reading, data, command.data.front(),
          std::bind_front(&ProgressView::show_download, &view)};
}

void write_report(PageFile& page, TextPredictor& model, const std::vector<Example>& dev) {
  if (!page.is_wanted()) return;
  const Scores scores = dev.empty() ? Scores() : model.evaluate(dev);
  page.write(evaluation_report(dev.empty() ? "Training" : "Training, and scores on dev",
                               figures_of(scores), scores, model.history()));
}

}  // namespace

int run(const TrainCommand& command) {
  TrainingRun run(command, command.reading, command.report);
  PageFile page(run.writes() ? command.report : "");
  const Device device = run.open(command.device);
  auto [data, dev] = read_lessons(command, run, device);
  const Maker maker = maker_of(command, data);
  const ModelListener listener = run.start(maker.identity(data, dev));
  const TrainedModel model = maker.make(device, std::move(data), dev, listener);
  std::visit([&](const auto& own) { run.save(own); }, model);
  write_report(page, *predictor_of(model), dev);
  return 0;
}

int run(const TuneCommand& command) {
  if (is_one_of_several()) throw Error("tune follows the clock, so ranks cannot share it");
  TrainingRun run(command, command.reading, command.report);
  PageFile page(command.report);
  const Device device = choose_device(command.device);
  const auto [data, dev] = read_lessons(command, run, device);
  const Settings settings = maker_of(command, data).settings();
  const Tuned tuned = tune(device, data, dev, settings, 60 * command.minutes, run.start());
  run.save(tuned.model);
  write_report(page, *tuned.model.predictor(), dev);
  say(fmt::format(
      "{} trials, {} dropped early. The best scored {:.2f} on dev, and the first {:.2f}; "
      "the best of many is partly luck",
      tuned.trials, tuned.dropped, 100 * tuned.score, 100 * tuned.first_score));
  std::string line = "reel train " + tuned.winner.options();
  for (const std::string& word : command.unvaried) line.append(1, ' ').append(shell_word(word));
  print_exact(line + '\n');
  return 0;
}

int run(const CrossvalCommand& command) {
  PageFile page(command.report);
  ReadOptions reading = command.reading;
  reading.on_file = [&](const std::filesystem::path& input) {
    refuse_to_replace({input}, {command.report});
  };
  Dataset data = read_dataset(command.data, reading);
  apply_value_options(command.recipe, data);
  check_dated(data.examples, command.reading);
  CrossValidationOptions options{
      .protocol = command.protocol,
      .folds = command.folds,
      .test = read_examples(command.test, reading_beside(reading, "test")),
      .most_runs = command.runs,
      .devices = command.runs == 1 ? std::vector{choose_device(command.device)}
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
  const Maker maker = maker_of(command, data);
  const Learner learn = [&](const Device& device, Dataset own, const ModelListener& listener) {
    if (command.aligner_alone) return aligner_alone(std::move(own), listener);
    if (command.reading.frames) align_frames(own.examples, listener);
    return predictor_of(maker.make(device, std::move(own), {}, listener));
  };
  const CrossValidation result =
      cross_validate(data, learn, maker.settings().training.seed, options);
  page.write(evaluation_report("Cross-validation", result.means, result.pooled, {}));
  print(command.json ? to_json(result) + '\n'
                     : describe(result.pooled, result.means, result.deviations));
  return 0;
}

}  // namespace reel::cli
